class Cat:
	pass

class Dog:
	pass

func test():
	var pet = Cat.new()
	prints(pet as Cat == pet, pet as Dog)  # out: true <null>
	var value = 2.9
	print(value as int)  # out: 2
	print(value as Vector2)  # script_error: Invalid cast
