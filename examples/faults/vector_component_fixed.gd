# The worker only computes the push. Main applies what the thread returns.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

class Glider:
	var velocity := Vector2(0, 9)

var glider := Glider.new()

func _ready() -> void:
	var weather := Thread.new()
	weather.start(blow)
	land()
	var push: Vector2 = weather.wait_to_finish()
	glider.velocity += push
	assert(glider.velocity == Vector2(3, 0), "the wind or the landing was lost")

func blow() -> Vector2:
	return Vector2(3, 0)

func land() -> void:
	glider.velocity.y = 0
