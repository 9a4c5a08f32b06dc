class Base:
	static var count := 0

	static func bump():
		count += 1

class Child extends Base:
	pass

func test():
	Child.bump()
	Child.count += 1
	prints(Base.count, Child.new().count)  # out: 2 2
