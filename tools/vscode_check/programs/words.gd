extends Node

const PAGES = ["the cat sat on the mat", "the dog ate the cake", "a bird on a wire"]
var totals := {}
var totals_lock := Mutex.new()
var all_started := Semaphore.new()


func add_to_totals(words: PackedStringArray) -> void:
	totals_lock.lock()
	for word in words:
		totals[word] = totals.get(word, 0) + 1  # Stop here.
	totals_lock.unlock()


func count_words(page: String) -> void:
	all_started.wait()
	add_to_totals(page.split(" "))


func _ready() -> void:
	var workers: Array[Thread] = []
	for page in PAGES:
		workers.append(Thread.new())
		workers[-1].start(count_words.bind(page))
	all_started.post(workers.size())
	for worker in workers:
		worker.wait_to_finish()
	print(totals)
	get_tree().quit()
