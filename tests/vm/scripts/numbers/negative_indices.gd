func test():
	var numbers = [1, 2, 3]
	numbers[-1] = 9
	prints(numbers[-3], numbers, "abc"[-1])  # out: 1 [1, 2, 9] c
