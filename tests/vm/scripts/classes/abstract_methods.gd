@abstract class Shape:
	@abstract func area() -> int

	func doubled():
		return area() * 2

class Square extends Shape:
	func area() -> int:
		return 4

func test():
	print(Square.new().doubled())  # out: 8
