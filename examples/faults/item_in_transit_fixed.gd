# The move is one step.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var bag := ["amulet"]
var chest := []
var items_mutex := Mutex.new()

func _ready() -> void:
	var saver := Thread.new()
	saver.start(snapshot)
	store()
	var saved: Array = saver.wait_to_finish()
	assert(saved == ["amulet"], "the save has lost the amulet")

func store() -> void:
	items_mutex.lock()
	var item: String = bag.pop_back()
	chest.append(item)
	items_mutex.unlock()

func snapshot() -> Array:
	items_mutex.lock()
	var items := bag + chest
	items_mutex.unlock()
	return items
