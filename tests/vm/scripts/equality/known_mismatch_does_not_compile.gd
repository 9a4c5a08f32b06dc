func test():
	print(1 == true)  # compile_error: Invalid operands
