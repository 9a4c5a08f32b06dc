func test():
	var shape: NamedShape = NamedShape.new()
	prints(shape.sides, shape is NamedShape)  # out: 3 true
