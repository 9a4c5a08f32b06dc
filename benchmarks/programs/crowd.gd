# Main goes round a loop beside some workers, which either all spin or all wait.
extends Node

var never := Semaphore.new()
var gate := Semaphore.new()
var workers := []

func _ready():
	var args := OS.get_cmdline_user_args()
	for id in int(args[0]):
		workers.append(Thread.new())
		workers[id].start(work.bind(id, args[1] == "spin"))
	gate.post(workers.size() + 1)
	circle({"name": "crowd", "at": Vector2(1, 2)}, range(100))

func circle(table, items):
	var passes := 0
	while true:
		passes += 1  # circling

func work(id, spins):
	gate.wait()
	var turns := 0
	while spins:
		turns += 1
	never.wait()
