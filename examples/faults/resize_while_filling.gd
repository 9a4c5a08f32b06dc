# Main makes room for each chunk as it goes, while earlier workers are filling their slots.
# kind: container race
# options: --races
# finds: race
# names: chunks, generate
# exit: 3
# explore: nothing, or with --races race
extends Node

const COUNT := 3

var chunks := []

func _ready() -> void:
	var workers: Array[Thread] = []
	for index in COUNT:
		chunks.resize(index + 1)  # Reported.
		workers.append(Thread.new())
		workers[index].start(generate.bind(index))
	for worker in workers:
		worker.wait_to_finish()
	assert(not chunks.has(null), "a chunk is missing")

func generate(index: int) -> void:
	chunks[index] = "chunk %d" % index  # Reported.
