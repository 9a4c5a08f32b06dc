# A plain connection runs on the emitting thread; deferred ones and deferred calls run on main.
extends Node

var relay := Relay.new()

class Relay:
	signal passed

func _ready():
	relay.passed.connect(report.bind("deferred connection"), CONNECT_DEFERRED)
	relay.passed.connect(func(): report("plain connection"))
	var thread := Thread.new()
	thread.start(func():
		relay.passed.emit()
		call_deferred("report", "deferred call")
	)
	thread.wait_to_finish()
	print("joined")

func report(what):
	prints(what, Thread.is_main_thread())

# out: plain connection false
# out: joined
# out: deferred connection true
# out: deferred call true
