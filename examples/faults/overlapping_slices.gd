# Two threads light half of a row each, but the halves share the middle cell.
# kind: container race
# options: --races
# finds: race
# names: light, brighten
# exit: 3
# explore: nothing, or with --races race
extends Node

var light := PackedInt32Array([0, 0, 0, 0, 0, 0, 0, 0])

func _ready() -> void:
	var left := Thread.new()
	var right := Thread.new()
	left.start(brighten.bind(0, 4))
	right.start(brighten.bind(4, 7))
	left.wait_to_finish()
	right.wait_to_finish()
	assert(light.count(0) == 0, "a cell is dark")

func brighten(first: int, last: int) -> void:
	for cell in range(first, last + 1):
		light[cell] += 1  # Reported.
