# The signal is emitted in a deferred call, so the function goes on on main.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

class SaveJob:
	signal saved

var score := 0
var job := SaveJob.new()
var saver := Thread.new()

func _ready() -> void:
	reward_when_saved()
	saver.start(save)
	score += 1
	saver.wait_to_finish()
	await get_tree().create_timer(0.0).timeout
	assert(score == 11, "points were lost")

func reward_when_saved() -> void:
	await job.saved
	score += 10

func save() -> void:
	job.saved.emit.call_deferred()
