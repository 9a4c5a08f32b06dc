# The function has one way out. The pool's worker is left idle, which is no fault.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var cache := {"grass": "grass.png"}
var cache_mutex := Mutex.new()

func _ready() -> void:
	var task := WorkerThreadPool.add_task(fetch.bind("grass"))
	WorkerThreadPool.wait_for_task_completion(task)
	evict_all()

func fetch(texture: String) -> void:
	cache_mutex.lock()
	if not cache.has(texture):
		cache[texture] = texture + ".png"
	cache_mutex.unlock()

func evict_all() -> void:
	cache_mutex.lock()
	cache.clear()
	cache_mutex.unlock()
