@abstract class Shape:
	pass

func test():
	Shape.new()  # compile_error: cannot be instantiated
