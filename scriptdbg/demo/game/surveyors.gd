class_name Surveyors
extends Node
## Worker threads that chart the sea. Main orders a cell, and gets its Chart through `charted`.

signal charted(chart: Chart)

const WORKERS := 4
const FIRST_NAMES := ["Heron", "Gannet", "Otter", "Amber", "Tern", "Marlin", "Kelp"]
const LAST_NAMES := ["Cay", "Isle", "Rock", "Holm", "Key"]

var orders_waiting := Semaphore.new()  # Posted once for each order.
var orders_lock := Mutex.new()
var orders: Array[Vector2i] = []  # Guarded by orders_lock.

var atlas_lock := Mutex.new()
var atlas: Dictionary[Vector2i, String] = {}  # The islands' names. Guarded by atlas_lock.
var surveys := 0  # Guarded by atlas_lock.

var _threads: Array[Thread] = []


func _init() -> void:
	name = "Surveyors"


func _enter_tree() -> void:
	for index in WORKERS:
		var thread := Thread.new()
		thread.start(surveyor)
		_threads.append(thread)


func _exit_tree() -> void:
	orders_lock.lock()
	orders.clear()
	orders_lock.unlock()
	orders_waiting.post(WORKERS)  # A worker that wakes to find no order goes home.
	for thread in _threads:
		thread.wait_to_finish()
	_threads.clear()


func order(cell: Vector2i) -> void:
	orders_lock.lock()
	orders.append(cell)
	orders_lock.unlock()
	orders_waiting.post()


# The functions from here on run on the workers.


func surveyor() -> void:
	var cell: Variant = wait_for_order()
	while cell != null:
		survey(cell)
		cell = wait_for_order()


func wait_for_order() -> Variant:
	orders_waiting.wait()
	orders_lock.lock()
	var cell: Variant = orders.pop_front()
	orders_lock.unlock()
	return cell


func survey(cell: Vector2i) -> void:
	Live.begin("survey")
	var chart := Chart.new(cell)
	take_soundings(chart)
	enter_in_atlas(chart)
	Live.end("survey")
	charted.emit.call_deferred(chart)  # From here on, only main touches the chart.


func take_soundings(chart: Chart) -> void:
	Live.begin("island")
	chart.find_island()
	Live.end("island")
	OS.delay_msec(150 + 40 * chart.mounds.size())  # Slow on purpose, so that you can watch.
	chart.find_pearl()


func enter_in_atlas(chart: Chart) -> void:
	atlas_lock.lock()
	if chart.has_island() and not atlas.has(chart.cell):
		atlas[chart.cell] = name_island(atlas.size())
	chart.title = atlas.get(chart.cell, "")
	surveys += 1  # Try a breakpoint here.
	if surveys % 15 == 0:
		print("Survey %d is done, with %d islands in the atlas." % [surveys, atlas.size()])
	atlas_lock.unlock()


func name_island(number: int) -> String:
	var first: String = FIRST_NAMES[number % FIRST_NAMES.size()]
	var last: String = LAST_NAMES[number % LAST_NAMES.size()]
	return first + " " + last
