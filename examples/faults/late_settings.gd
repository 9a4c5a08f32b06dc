# The mixer is started before its volume is set, and nothing makes it wait for that. Every access is
# under the lock, so these checks cannot see it. The assert fails under a bad schedule.
# kind: order violation
# options: --races
# finds: nothing
# exit: 0 or 1
# explore: assert
extends Node

var settings := {}
var settings_mutex := Mutex.new()

func _ready() -> void:
	var mixer := Thread.new()
	mixer.start(open_mixer)
	settings_mutex.lock()
	settings["volume"] = 7
	settings_mutex.unlock()
	var volume: int = mixer.wait_to_finish()
	assert(volume == 7, "the mixer opened before its settings were there")

func open_mixer() -> int:
	settings_mutex.lock()
	var volume: int = settings.get("volume", 0)
	settings_mutex.unlock()
	return volume
