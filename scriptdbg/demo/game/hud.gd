class_name Hud
extends Node2D
## The score and the keys, along the bottom of the viewport.

const HEIGHT := 32
const KEYS := "WASD or arrows to sail"

var score := 0:
	set(value):
		score = value
		queue_redraw()


func _init() -> void:
	name = "Hud"
	z_index = 3


func _draw() -> void:
	var size := get_viewport_rect().size
	draw_rect(Rect2(0, size.y - HEIGHT, size.x, HEIGHT), Palette.INK)
	draw_circle(Vector2(20, size.y - HEIGHT / 2.0), 6.5, Palette.GOLD)
	_draw_text("Pearls %d" % score, HORIZONTAL_ALIGNMENT_LEFT, Palette.FOAM)
	_draw_text(KEYS, HORIZONTAL_ALIGNMENT_RIGHT, Palette.MIST)


func _draw_text(text: String, side: HorizontalAlignment, colour: Color) -> void:
	var size := get_viewport_rect().size
	var start := Vector2(34, size.y - 10)
	draw_string(ThemeDB.fallback_font, start, text, side, size.x - 48, 17, colour)
