# The autosave reads the old file beside the menu, as any number of readers may. It writes only once
# the menu has closed it.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

const SAVE := "user://save.dat"

var autosaver := Thread.new()
var compared := Semaphore.new()
var closed := Semaphore.new()

func _ready() -> void:
	show_slot()
	autosaver.wait_to_finish()

func show_slot() -> void:
	EngineDebugger.claim_read(SAVE)
	autosaver.start(autosave)
	compared.wait()
	EngineDebugger.release_claim(SAVE)
	closed.post()

func autosave() -> void:
	EngineDebugger.claim_read(SAVE)
	compared.post()
	closed.wait()
	EngineDebugger.claim_write(SAVE)
	EngineDebugger.release_claim(SAVE)
	EngineDebugger.release_claim(SAVE)
