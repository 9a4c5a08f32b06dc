# A function goes on from its await on the thread that emits the signal. Here that is the worker, so
# the reward races with main's own change of the score.
# kind: lost update
# options: --races
# finds: race
# names: score, reward_when_saved
# exit: 3
# explore: assert, or with --races race
extends Node

class SaveJob:
	signal saved

var score := 0
var job := SaveJob.new()
var saver := Thread.new()

func _ready() -> void:
	reward_when_saved()
	saver.start(save)
	score += 1  # Reported.
	saver.wait_to_finish()
	await get_tree().create_timer(0.0).timeout
	assert(score == 11, "points were lost")

func reward_when_saved() -> void:
	await job.saved
	score += 10  # Reported.

func save() -> void:
	job.saved.emit()
