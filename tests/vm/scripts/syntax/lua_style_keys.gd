func test():
	print({a = 1, "b" = 2})  # out: { &"a": 1, &"b": 2 }
