func test():
	print(get_class())  # out: RefCounted
