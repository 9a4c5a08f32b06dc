func test():
	var values = [0, false, "", [], {}, Vector2(), Callable(), self, null]
	print(values.map(func(value): return value == null).count(true))  # out: 1
	print(values.map(func(value): return null != value).count(true))  # out: 8
