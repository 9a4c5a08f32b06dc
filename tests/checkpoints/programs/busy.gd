extends Node
## Its workers never wait, so each frame ends with them in the middle of their work.
static var shared := 0
var is_over := false
var total := 0
var items := [1, 2, 3]
var table := {"a": 1, "b": 2}
var box := Box.new()
var threads := []

class Box:
	var n := 0

func work(number: int):
	var sum := 0
	while not is_over:
		total += 1
		shared = shared + number
		box.n += items[number % items.size()]
		for key in table:
			table[key] += 1
			table.a = table.b % 7
		for x in 1.5:
			items.append(total)
			sum += items.pop_front()
		if "a" in table and items and table.has("b"):
			sum += len(items) + str(items).length()
	return sum

func _ready():
	for number in 3:
		threads.append(Thread.new())
		threads[-1].start(work.bind(number))

func _process(_delta):
	print(total, " ", shared, " ", box.n, " ", table, " ", items)
	if Engine.get_process_frames() == 20:
		is_over = true
		print(threads.map(func(it): return it.wait_to_finish()))
		get_tree().quit()
