# A mutex covers each addition. Main needs none, since it reads the total after the joins.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

const SWINGS := 50

var gold := 0
var gold_mutex := Mutex.new()

func _ready() -> void:
	var miners: Array[Thread] = [Thread.new(), Thread.new()]
	for miner in miners:
		miner.start(mine)
	for miner in miners:
		miner.wait_to_finish()
	assert(gold == 2 * SWINGS, "some gold was lost")

func mine() -> void:
	for swing in SWINGS:
		gold_mutex.lock()
		gold += 1
		gold_mutex.unlock()
