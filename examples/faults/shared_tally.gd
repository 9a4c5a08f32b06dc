# Two threads count kills in one dictionary.
# kind: container race
# options: --races
# finds: race
# names: kills, count
# exit: 3
# explore: assert, or with --races race
extends Node

var kills := {}

func _ready() -> void:
	var day := Thread.new()
	var night := Thread.new()
	day.start(count.bind(["rat", "wolf", "rat"]))
	night.start(count.bind(["bat", "rat"]))
	day.wait_to_finish()
	night.wait_to_finish()
	assert(kills["rat"] == 3, "a kill was lost")

func count(victims: Array) -> void:
	for victim in victims:
		kills[victim] = kills.get(victim, 0) + 1  # Reported.
