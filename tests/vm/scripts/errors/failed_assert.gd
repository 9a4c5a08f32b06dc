func check(n):
	assert(n > 0, "must be positive")  # assert: must be positive
	print("passed ", n)

func test():
	check(0)
	check(1)  # out: passed 1
