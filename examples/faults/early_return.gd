# A pool task returns early with the mutex locked. Its worker does not end, but goes idle and keeps
# it.
# kind: a return leaves a mutex locked
# options: --races
# finds: abandoned_lock
# names: cache_mutex
# exit: 3
# explore: deadlock
extends Node

var cache := {"grass": "grass.png"}
var cache_mutex := Mutex.new()

func _ready() -> void:
	var task := WorkerThreadPool.add_task(fetch.bind("grass"))
	WorkerThreadPool.wait_for_task_completion(task)
	evict_all()

func fetch(texture: String) -> void:
	cache_mutex.lock()  # Reported.
	if cache.has(texture):
		return
	cache[texture] = texture + ".png"
	cache_mutex.unlock()

func evict_all() -> void:
	cache_mutex.lock()  # Reported.
	cache.clear()
	cache_mutex.unlock()
