extends Node2D
# main.tape was recorded from these scripts, and every later version must replay it.
# Change neither them nor it. They use no libm, whose last bits differ between systems.


class Cart:
	extends Node2D
	var load := 0

	func _process(_delta: float) -> void:
		position.x += 2 * Input.get_axis("ui_left", "ui_right")

	func _draw() -> void:
		draw_rect(Rect2(-8, -4, 16, 8), Color.ORANGE)
		draw_circle(Vector2(0, -6), 1 + load, Color.WHITE)


var cart := Cart.new()
var ore := 0  # It has no lock, so the schedule decides how much is lost.
var orders := Semaphore.new()
var miners: Array[Thread] = []
var is_closed := false


func _ready() -> void:
	print("foreman: ", OS.read_string_from_stdin())
	cart.name = "Cart"
	cart.position = Vector2(40, 60)
	add_child(cart)
	for number in 2:
		miners.append(Thread.new())
		miners[-1].start(mine.bind(number))


func mine(number: int) -> void:
	while true:
		orders.wait()
		if is_closed:
			return
		for swing in 12:
			ore += 1
		Ledger.note(number, randi_range(1, 9))
		OS.delay_msec(20)
		deliver.call_deferred(number)


func deliver(number: int) -> void:
	cart.load += 1
	cart.queue_redraw()
	print("miner ", number, " at ", Time.get_ticks_msec(), " ms: ore ", ore)


func _process(_delta: float) -> void:
	queue_redraw()
	if Input.is_action_just_pressed("ui_accept"):
		orders.post(2)
	if Input.is_action_just_pressed("ui_cancel"):
		is_closed = true
		orders.post(2)
		for miner in miners:
			miner.wait_to_finish()
		print("cart at ", cart.position.x, ", ledger ", Ledger.by_worker)
		get_tree().quit(7)


func _draw() -> void:
	draw_line(Vector2(0, 66), Vector2(160, 66), Color.GRAY, 2)
	draw_string(ThemeDB.fallback_font, Vector2(4, 18), "ore %d" % ore)
