class_name Chunk
extends Node2D
## Shows one cell of the sea: fog at first, and then its chart.

const FADE_SECONDS := 0.3

var chart: Chart
var has_pearl := false

var _fog := 1.0


func _init(cell: Vector2i) -> void:
	name = "Chunk %d,%d" % [cell.x, cell.y]
	position = cell * Chart.SIZE


func _ready() -> void:
	set_process(false)


func _process(delta: float) -> void:
	_fog = move_toward(_fog, 0, delta / FADE_SECONDS)
	set_process(_fog > 0)
	queue_redraw()


func receive(fresh: Chart) -> void:
	if not has_pearl:
		chart = fresh
		has_pearl = true
		set_process(true)


func take_pearl(spot: Vector2, reach: float) -> bool:
	if not has_pearl or spot.distance_to(chart.pearl) > reach:
		return false
	has_pearl = false
	queue_redraw()
	return true


func _draw() -> void:
	draw_line(Vector2.ZERO, Vector2(Chart.SIZE, 0), Palette.GRID, 1)
	draw_line(Vector2.ZERO, Vector2(0, Chart.SIZE), Palette.GRID, 1)
	if chart != null:
		_draw_chart()
	if _fog > 0:
		draw_rect(Rect2(1, 1, Chart.SIZE - 2, Chart.SIZE - 2), Color(Palette.FOG, _fog))
	if chart == null:
		_draw_label("charting...", Vector2(Chart.SIZE, Chart.SIZE) / 2, Palette.MIST)


func _draw_chart() -> void:
	for ripple in chart.ripples:
		draw_line(ripple + Vector2(-9, 0), ripple + Vector2(5, 0), Palette.RIPPLE, 2)
		draw_line(ripple + Vector2(-2, 5), ripple + Vector2(9, 5), Palette.RIPPLE, 2)
	_draw_contour(Chart.SHELF, Palette.SHELF)
	_draw_contour(7, Palette.SHALLOWS)
	_draw_contour(0, Palette.SAND)
	_draw_contour(-6, Palette.GRASS)
	_draw_contour(-15, Palette.WOODS)
	if chart.has_island():
		_draw_label(chart.title, chart.title_spot, Palette.FOAM)
	if has_pearl:
		draw_circle(chart.pearl, 12, Color(Palette.GOLD, 0.2))
		draw_circle(chart.pearl, 6.5, Palette.GOLD)
		draw_circle(chart.pearl - Vector2(2, 2), 2, Palette.FOAM)


## Fills the island, out to this distance from its shore.
func _draw_contour(distance: float, colour: Color) -> void:
	for mound in chart.mounds:
		if mound.z + distance > 5:
			draw_circle(Vector2(mound.x, mound.y), mound.z + distance, colour)


func _draw_label(text: String, middle: Vector2, colour: Color) -> void:
	var left := middle - Vector2(60, 0)
	draw_string(ThemeDB.fallback_font, left, text, HORIZONTAL_ALIGNMENT_CENTER, 120, 14, colour)
