const OWN = "outer"
const INHERITED = "outer"
const ENCLOSING = "outer"

class Base:
	const INHERITED = "base"

class Child extends Base:
	const OWN = "child"

	func show():
		prints(OWN, INHERITED, ENCLOSING)

func test():
	Child.new().show()  # out: child base outer
