func test():
	var value = 5
	print(await value)  # out: 5
