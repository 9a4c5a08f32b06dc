# All the room is made before any worker starts.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

const COUNT := 3

var chunks := []

func _ready() -> void:
	var workers: Array[Thread] = []
	chunks.resize(COUNT)
	for index in COUNT:
		workers.append(Thread.new())
		workers[index].start(generate.bind(index))
	for worker in workers:
		worker.wait_to_finish()
	assert(not chunks.has(null), "a chunk is missing")

func generate(index: int) -> void:
	chunks[index] = "chunk %d" % index
