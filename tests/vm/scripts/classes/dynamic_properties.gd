# `_get` and `_set` answer for names that the class does not declare.
class Bag:
	var items := {}

	func _get(name):
		return items.get(name)

	func _set(name, value):
		items[name] = value
		return true


func test():
	var bag = Bag.new()
	bag.apples = 3
	bag["apples"] += 1
	print(bag.apples)  # out: 4
	print(bag.get("pears"))  # out: <null>
	print(bag.pears)  # script_error: 'pears'
