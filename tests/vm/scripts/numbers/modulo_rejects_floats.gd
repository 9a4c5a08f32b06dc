func test():
	var n = 5.5
	print(fmod(n, 2))  # out: 1.5
	print(n % 2)  # script_error: Invalid operands 'float' and 'int'
