func tagged(tag, ...rest):
	prints(tag, rest)

func test():
	tagged("none")  # out: none []
	tagged("two", 1, 2)  # out: two [1, 2]
