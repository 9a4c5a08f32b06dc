# The getter and the setter each lock, but `+=` calls one and then the other. Every access is under
# the lock, so these checks cannot see it. The assert fails under a bad schedule.
# kind: lost update
# options: --races
# finds: nothing
# exit: 0 or 1
# explore: assert
extends Node

var mutex := Mutex.new()
var experience := 0:
	get:
		mutex.lock()
		var value := experience
		mutex.unlock()
		return value
	set(value):
		mutex.lock()
		experience = value
		mutex.unlock()

func _ready() -> void:
	var quest := Thread.new()
	quest.start(award.bind(50))
	award(5)
	quest.wait_to_finish()
	assert(experience == 55, "an award was lost")

func award(points: int) -> void:
	experience += points
