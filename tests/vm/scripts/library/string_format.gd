func test():
	print("{0} {1} {0}".format(["a", 2.0]))  # out: a 2.0 a
	print("{name} {other}".format({"name": "Ann"}))  # out: Ann {other}
	print("{} and {}".format([1, 2], "{}"))  # out: 1 and 2
