func test():
	var numbers = range(3)
	numbers.append("more")
	prints(numbers, range(5, 0, -2), range(2, 2))  # out: [0, 1, 2, "more"] [5, 3, 1] []
