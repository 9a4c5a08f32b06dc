# Each thread counts in a dictionary of its own, and main adds them up after the joins.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var kills := {}

func _ready() -> void:
	var day := Thread.new()
	var night := Thread.new()
	day.start(count.bind(["rat", "wolf", "rat"]))
	night.start(count.bind(["bat", "rat"]))
	for tally in [day.wait_to_finish(), night.wait_to_finish()]:
		for victim in tally:
			kills[victim] = kills.get(victim, 0) + tally[victim]
	assert(kills["rat"] == 3, "a kill was lost")

func count(victims: Array) -> Dictionary:
	var tally := {}
	for victim in victims:
		tally[victim] = tally.get(victim, 0) + 1
	return tally
