func test():
	print(2 ** 3 ** 2)  # out: 64
	print(10 - 3 - 2)  # out: 5
	print(64 / 4 / 2)  # out: 8
