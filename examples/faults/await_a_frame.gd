# Main awaits a frame and trusts that the worker is done by then. A frame says nothing of the
# worker.
# kind: unsafe publication
# options: --races
# finds: race
# names: best_move, think
# exit: 3
# explore: assert, or with --races race
extends Node

var best_move := ""

func _ready() -> void:
	var opponent := Thread.new()
	opponent.start(think)
	await get_tree().process_frame
	var move := best_move  # Reported.
	opponent.wait_to_finish()
	assert(move == "e4", "the opponent had not chosen")

func think() -> void:
	best_move = "e4"  # Reported.
