class Base:
	pass

class Child extends Base:
	pass

func test():
	var children: Array[Child] = [Child.new()]
	var unknown = children
	var bases: Array[Base] = [children[0]]
	prints(bases.size(), unknown is Array[Base])  # out: 1 false
	bases = unknown  # script_error: Array[Base]
