# An autosave writes the save file while the menu is reading it. No check sees a file, so the script
# claims it. The semaphore stands for unlucky timing.
# kind: clash of claims
# options: --races
# finds: clash
# names: user://save.dat, autosave, show_slot
# exit: 3
# explore: nothing, or with --races clash
extends Node

const SAVE := "user://save.dat"

var autosaver := Thread.new()
var saved := Semaphore.new()

func _ready() -> void:
	show_slot()
	autosaver.wait_to_finish()

func show_slot() -> void:
	EngineDebugger.claim_read(SAVE)  # Reported.
	autosaver.start(autosave)
	saved.wait()
	EngineDebugger.release_claim(SAVE)

func autosave() -> void:
	EngineDebugger.claim_write(SAVE)  # Reported.
	EngineDebugger.release_claim(SAVE)
	saved.post()
