enum Side {LEFT, RIGHT}

func test():
	print(1, "a", null)  # out: 1a<null>
	prints(true, false, Side.RIGHT)  # out: true false 1
