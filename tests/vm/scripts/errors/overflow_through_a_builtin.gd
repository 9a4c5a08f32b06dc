var deepest := 0

func descend(_item):
	deepest += 1
	[0].map(descend)  # script_error: Stack overflow

func test():
	descend(0)
	print(deepest > 1000)  # out: true
