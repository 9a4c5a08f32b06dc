extends Node2D

func _ready():
	draw_line(Vector2.ZERO, Vector2.ONE, Color.RED)  # error: Drawing is only allowed inside this node's `_draw()`
	var outside := Node2D.new()
	print(outside.get_viewport_rect().size)  # error: not inside the tree
	outside.free()
	var thread := Thread.new()
	thread.start(func(): queue_redraw())  # error: from this thread
	thread.wait_to_finish()

func _draw():
	draw_rect(Rect2(0, 0, 9, 9), Color.RED, true, 2.0)  # warning: has no effect
	draw_string(null, Vector2.ZERO, "a")  # error: needs a font
	draw_string(ThemeDB.fallback_font, Vector2.ZERO, "a", 0, -1, 0)  # error: must be positive
	draw_polyline([Vector2.ZERO], Color.RED)  # error: at least 2 points
	draw_colored_polygon([Vector2.ZERO, Vector2.ONE], Color.RED)  # error: at least 3 points
	await get_tree().process_frame
	draw_circle(Vector2.ZERO, 1, Color.RED)  # error: Drawing is only allowed

# out: (0.0, 0.0)
