# Main goes round a loop beside the threads, nodes, items and flood that its arguments ask for.
extends Node

var never := Semaphore.new()
var workers := []

func _ready():
	var sizes := Array(OS.get_cmdline_user_args()).map(func(text): return int(text))
	for id in sizes[0]:
		start(func(): never.wait())
	for id in sizes[1]:
		add_child(Node.new())
	if sizes[3]:
		start(flood)
	circle(range(sizes[2]))

func start(work):
	workers.append(Thread.new())
	workers[-1].start(work)

func flood():
	var count := 0
	while true:
		count += 1
		print("This is line ", count, " of a flood.")

func circle(items):
	var passes := 0
	if passes:
		pass
		# padding
	while true:
		passes += 1  #@step
		name = "Pass%d" % passes
