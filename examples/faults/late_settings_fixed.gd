# Main takes the lock before it starts the mixer, which must then wait for the settings.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var settings := {}
var settings_mutex := Mutex.new()

func _ready() -> void:
	var mixer := Thread.new()
	settings_mutex.lock()
	mixer.start(open_mixer)
	settings["volume"] = 7
	settings_mutex.unlock()
	var volume: int = mixer.wait_to_finish()
	assert(volume == 7, "the mixer opened before its settings were there")

func open_mixer() -> int:
	settings_mutex.lock()
	var volume: int = settings.get("volume", 0)
	settings_mutex.unlock()
	return volume
