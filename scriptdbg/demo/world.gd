extends Node2D
## Builds a map on worker threads, one chunk each, and prints it.

const Chunk = preload("chunk.gd")
const Cues = preload("cues.gd")
const WORKERS := 3

var noise := FastNoiseLite.new()
var cues := Cues.new(WORKERS)

var map_lock := Mutex.new()
var map: Array[String] = []  # Guarded by map_lock.
var land := 0  # Guarded by map_lock.


func _ready() -> void:
	name = "World"
	noise.seed = 7
	noise.frequency = 0.07
	noise.fractal_octaves = 2
	map.resize(WORKERS * Chunk.HEIGHT)

	var workers: Array[Thread] = []
	for index in WORKERS:
		var chunk := Chunk.new(index)
		add_child(chunk)
		var worker := Thread.new()
		worker.start(build.bind(chunk))
		workers.append(worker)

	for worker in workers:
		cues.before_join()
		worker.wait_to_finish()

	print("\n".join(map))
	print("%d of %d tiles are land." % [land, map.size() * Chunk.WIDTH])
	get_tree().quit()


func build(chunk: Chunk) -> void:
	var rows := chunk.generate(noise)
	var top := chunk.index * Chunk.HEIGHT
	cues.before_lock(chunk.index)
	map_lock.lock()
	for y in rows.size():
		map[top + y] = rows[y]
	cues.holding_lock(chunk.index)
	land += chunk.land  # The demo stops here.
	map_lock.unlock()
