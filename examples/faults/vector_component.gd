# Setting one component of a vector writes all of it, so landing can undo the wind's push.
# kind: lost update
# options: --races
# finds: race
# names: velocity, blow, land
# exit: 3
# explore: assert, or with --races race
extends Node

class Glider:
	var velocity := Vector2(0, 9)

var glider := Glider.new()

func _ready() -> void:
	var weather := Thread.new()
	weather.start(blow)
	land()
	weather.wait_to_finish()
	assert(glider.velocity == Vector2(3, 0), "the wind or the landing was lost")

func blow() -> void:
	glider.velocity += Vector2(3, 0)  # Reported.

func land() -> void:
	glider.velocity.y = 0  # Reported.
