func test():
	if true:
		var inner = 1
	print(inner)  # compile_error: inner
