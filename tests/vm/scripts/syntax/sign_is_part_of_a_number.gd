func test():
	var n := 2
	print(-2 ** 2)  # out: 4
	print(-n ** 2)  # out: -4
	print(n -2 ** 2)  # out: -2
