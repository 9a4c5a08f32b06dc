# The first check takes no lock, so a thread can get the table before it is filled.
# kind: unsafe publication
# options: --races
# finds: race+
# names: loot_table, table_mutex
# exit: 3
# explore: assert, or with --races race
extends Node

var loot_table = null
var table_mutex := Mutex.new()

func _ready() -> void:
	var chest := Thread.new()
	chest.start(count_loot)
	var here := count_loot()
	var there: int = chest.wait_to_finish()
	assert(here == 2 and there == 2, "a half-filled table was seen")

func count_loot() -> int:
	if loot_table == null:  # Reported.
		table_mutex.lock()
		if loot_table == null:
			loot_table = []  # Reported.
			loot_table.append("sword")
			loot_table.append("shield")
		table_mutex.unlock()
	return loot_table.size()
