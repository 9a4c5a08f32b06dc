class Base:
	func _notification(what):
		if what == 1000:
			print("base")

class Child extends Base:
	func _notification(what):
		if what == 1000:
			print("child")

func test():
	Child.new().notification(1000)
	# out: base
	# out: child
