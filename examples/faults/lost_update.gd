# Two miners add to one total. Each addition is a read and then a write, so one can undo another.
# kind: lost update
# options: --races
# finds: race
# names: gold
# exit: 3
# explore: assert, or with --races race
extends Node

const SWINGS := 50

var gold := 0

func _ready() -> void:
	var miners: Array[Thread] = [Thread.new(), Thread.new()]
	for miner in miners:
		miner.start(mine)
	for miner in miners:
		miner.wait_to_finish()
	assert(gold == 2 * SWINGS, "some gold was lost")

func mine() -> void:
	for swing in SWINGS:
		gold += 1  # Reported.
