# Threads outlive the tree's nodes, so a member that joins its thread as it dies still can.
extends Node

var worker := Worker.new()

class Worker:
	var thread := Thread.new()
	var gate := Semaphore.new()

	func _init():
		thread.start(gate.wait)

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			gate.post()
			thread.wait_to_finish()
			print("joined")  # out: joined

func _ready():
	get_tree().quit()
