func test():
	print(Transform2D())  # compile_error: Transform2D
