class Base:
	var first = note("base member")

	func _init():
		print("base init")

	func note(text):
		print(text)
		return text

class Quiet extends Base:
	var second = note("child member")

	func _init():
		print("child init")

class Polite extends Base:
	func _init():
		super()
		print("polite init")

func test():
	Quiet.new()
	# out: base member
	# out: child member
	# out: child init
	Polite.new()
	# out: base member
	# out: base init
	# out: polite init
