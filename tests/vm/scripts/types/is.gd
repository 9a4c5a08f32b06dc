class Base:
	pass

class Child extends Base:
	pass

func test():
	var child = Child.new()
	prints(child is Base, child is RefCounted, child is Node)  # out: true true false
	var nothing = null
	var one = 1
	prints(nothing is Object, one is int, one is float)  # out: false true false
	prints(is_instance_of(child, Base), is_instance_of(one, TYPE_INT))  # out: true true
