extends Node

static var entries := 0
var by_worker := {}
var mutex := Mutex.new()


func note(worker: int, amount: int) -> void:
	mutex.lock()
	entries += 1
	by_worker[worker] = by_worker.get(worker, 0) + amount
	mutex.unlock()
