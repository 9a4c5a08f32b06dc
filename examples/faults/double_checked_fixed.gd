# The table is filled before the thread starts. Any number of threads may then read it with no lock.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var loot_table = null

func _ready() -> void:
	loot_table = []
	loot_table.append("sword")
	loot_table.append("shield")
	var chest := Thread.new()
	chest.start(count_loot)
	var here := count_loot()
	var there: int = chest.wait_to_finish()
	assert(here == 2 and there == 2, "a half-filled table was seen")

func count_loot() -> int:
	return loot_table.size()
