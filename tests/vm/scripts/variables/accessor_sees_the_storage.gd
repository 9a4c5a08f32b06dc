var health := 5:
	get:
		return health * 10
	set(value):
		health = clampi(value, 0, 9)

var armour := 1: get = get_armour, set = set_armour

func get_armour():
	return armour + 100

func set_armour(value):
	armour = -value

func test():
	health = 99
	armour = 2
	prints(health, armour)  # out: 90 98
