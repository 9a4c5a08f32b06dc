# Godot guesses an untyped variable's class from its first value, and types literal arguments by it.
class Bag:
	func fill(weights: Array[float]):
		print(weights)

class Sack:
	func fill(anything):
		print(anything)

var bag = Bag.new()
@warning_ignore("unsafe_cast")
var cast = bag as Bag

func fill_unknown(unknown):
	unknown.fill([0])  # script_error: Array[float]

func test():
	bag.fill([1])  # out: [1.0]
	self.cast.fill([2])  # out: [2.0]
	var local = bag
	(func(): local.fill([3])).call()  # out: [3.0]
	local = Sack.new()
	local.fill(["four"])  # out: ["four"]
	fill_unknown(bag)
