# An override with no return type of its own converts its result to the parent's.
class Base:
	func weight() -> float:
		return 0.5

class Child extends Base:
	func weight():
		return 2

func test():
	print(Child.new().weight())  # out: 2.0
