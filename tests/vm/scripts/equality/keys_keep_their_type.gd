func test():
	var table = {}
	for key in [1, 1.0, true, Vector2(1, 1), Vector2i(1, 1)]:
		table[key] = typeof(key)
	print(table)  # out: { 1: 2, 1.0: 3, true: 1, (1.0, 1.0): 5, (1, 1): 6 }
	prints(table[1], table[1.0], table[true])  # out: 2 3 1
