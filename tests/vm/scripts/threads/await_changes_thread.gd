# A function resumes inside emit, so on the emitting thread.
extends Node

var relay := Relay.new()
var thread := Thread.new()

class Relay:
	signal passed(value)

func _ready():
	travel()
	thread.start(func(): relay.passed.emit("baton"))
	thread.wait_to_finish()

func travel():
	var tree := get_tree()
	print(Thread.is_main_thread())  # out: true
	var value = await relay.passed
	prints(value, Thread.is_main_thread())  # out: baton false
	await tree.process_frame
	print(Thread.is_main_thread())  # out: true
