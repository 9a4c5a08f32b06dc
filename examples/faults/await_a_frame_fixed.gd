# Main awaits a signal that the worker has emitted for it, in a deferred call.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

signal decided

var best_move := ""

func _ready() -> void:
	var opponent := Thread.new()
	opponent.start(think)
	await decided
	var move := best_move
	opponent.wait_to_finish()
	assert(move == "e4", "the opponent had not chosen")

func think() -> void:
	best_move = "e4"
	decided.emit.call_deferred()
