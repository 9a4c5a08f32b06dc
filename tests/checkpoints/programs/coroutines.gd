extends Node2D
signal rung(n)
var table := {"a": 1, 2.5: 2, Vector2(1, 2): 3, [1]: 4}
var queue := [1, 2, 3, 4]
var angle := 0.0

class Countdown:
	var left := 3
	func _iter_init(_state): return left > 0
	func _iter_next(_state):
		left -= 1
		return left > 0
	func _iter_get(_state): return left

func next() -> int:
	await get_tree().process_frame
	return Engine.get_process_frames()

func walk(what) -> void:
	for each in what:
		print(each, " ", await next())

func edit_while_walking() -> void:
	var grown := {1: 0}
	for key in grown:
		if key < 4:
			grown[key + 1] = 0
		await next()
		print("grown ", key)
	for key in grown:
		if key == 2:
			grown.erase(key)
		await next()
		print("cut ", key)

func listen() -> void:
	while true:
		print("heard ", await rung)

func _ready():
	for what in [table, queue, 3.5, Vector2(0.5, 3), Vector3(1, 0, -0.3), "héllo", 4, Vector3i(9, 0, -3)]:
		walk(what)
	walk(PackedStringArray(["x", "y"]))
	walk(Countdown.new())
	edit_while_walking()
	listen()
	var timer := Timer.new()
	timer.timeout.connect(func(): rung.emit(randi() % 100))
	add_child(timer)
	timer.start(0.04)
	await next()
	await next()
	queue.clear()  # Its walk is now past the end, until it grows again.
	await get_tree().physics_frame
	queue.append_array([5, 6, 7, 8, 9])
	await get_tree().create_timer(0.12).timeout
	get_tree().quit(7)

func _process(_delta):
	angle += randf()
	queue_redraw()

func _draw():
	draw_circle(Vector2.from_angle(angle) * 20, 5, Color.RED)
