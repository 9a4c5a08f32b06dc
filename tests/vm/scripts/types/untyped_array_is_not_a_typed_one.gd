func test():
	var untyped = [1]
	var numbers: Array[int] = []
	numbers.assign(untyped)
	prints(numbers, numbers is Array[int], untyped is Array[int])  # out: [1] true false
	numbers = untyped  # script_error: Array[int]
