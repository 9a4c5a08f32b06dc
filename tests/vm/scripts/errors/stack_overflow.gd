var deepest := 0

func descend():
	deepest += 1
	descend()  # script_error: Stack overflow

func test():
	descend()
	print(deepest + 1)  # out: 2048
