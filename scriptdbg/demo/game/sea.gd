class_name Sea
extends Node2D
## The chunks that are in view. It orders a chart for each, and drops those left behind.

const TIDE_SECONDS := 2.0
const SURVEYS_A_TIDE := 3

## The place in the middle of the viewport.
var centre := Vector2.ZERO:
	set(place):
		centre = place
		_scroll()

var chunks: Dictionary[Vector2i, Chunk] = {}
var surveyors := Surveyors.new()

var _in_view := Rect2i()


func _ready() -> void:
	name = "Sea"
	surveyors.charted.connect(_on_charted)
	add_child(surveyors)

	var tide := Timer.new()
	tide.name = "Tide"
	tide.timeout.connect(_on_tide)
	add_child(tide)
	tide.start(TIDE_SECONDS)


func chunk_at(place: Vector2) -> Chunk:
	return chunks.get(_cell_at(place))


## Uncharted water is as closed as land.
func is_open(place: Vector2, clearance: float) -> bool:
	var chunk := chunk_at(place)
	if chunk == null or chunk.chart == null:
		return false
	return chunk.chart.distance_to_shore(place - chunk.position) > clearance


func take_pearl(place: Vector2, reach: float) -> bool:
	var chunk := chunk_at(place)
	return chunk != null and chunk.take_pearl(place - chunk.position, reach)


func _scroll() -> void:
	var half := get_viewport_rect().size / 2
	position = half - centre
	var first := _cell_at(centre - half)
	var in_view := Rect2i(first, _cell_at(centre + half) - first + Vector2i.ONE)
	if in_view != _in_view:
		_in_view = in_view
		Live.begin("chunks")
		_drop_chunks()
		_add_chunks()
		Live.end("chunks")


func _drop_chunks() -> void:
	for cell: Vector2i in chunks.keys():
		if _in_view.grow(1).has_point(cell):
			chunks[cell].visible = _in_view.has_point(cell)
		else:
			chunks[cell].queue_free()
			chunks.erase(cell)


func _add_chunks() -> void:
	for y in range(_in_view.position.y, _in_view.end.y):
		for x in range(_in_view.position.x, _in_view.end.x):
			var cell := Vector2i(x, y)
			if not chunks.has(cell):
				chunks[cell] = Chunk.new(cell)
				add_child(chunks[cell])
				surveyors.order(cell)


func _cell_at(place: Vector2) -> Vector2i:
	return Vector2i(floori(place.x / Chart.SIZE), floori(place.y / Chart.SIZE))


func _on_charted(chart: Chart) -> void:
	if chunks.has(chart.cell):  # The boat may have sailed on meanwhile.
		chunks[chart.cell].receive(chart)


## The tide may bring new pearls, so a few cells are surveyed again.
func _on_tide() -> void:
	var cells := chunks.keys()
	cells.shuffle()
	for cell: Vector2i in cells.slice(0, SURVEYS_A_TIDE):
		surveyors.order(cell)
