extends "_named_shape.gd"

func test():
	print(sides)  # out: 3
