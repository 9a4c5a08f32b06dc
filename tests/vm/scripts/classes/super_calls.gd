class Base:
	func greet():
		return "base"

	func other():
		return "other"

class Child extends Base:
	func greet():
		return "%s, %s, child" % [super(), super.other()]

func test():
	var object: Base = Child.new()
	print(object.greet())  # out: base, other, child
