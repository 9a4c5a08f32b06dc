class Countdown:
	func _iter_init(state):
		state[0] = 2
		return true

	func _iter_next(state):
		state[0] -= 1
		return state[0] > 0

	func _iter_get(state):
		return state * 10

func test():
	for n in Countdown.new():
		print(n)
	# out: 20
	# out: 10
