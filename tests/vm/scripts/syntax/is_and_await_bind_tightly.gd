func half():
	return 0.5

func test():
	var n = 1
	print(not n is String)  # out: true
	print(n is not int)  # out: false
	print(true == n is int)  # out: true
	@warning_ignore("redundant_await")
	print(await half() is float)  # out: true
