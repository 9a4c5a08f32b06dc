func test():
	var table = {"z": 1, "a": 2}
	table.z += 10
	table.m = table.a
	print(table)  # out: { "z": 11, "a": 2, &"m": 2 }
