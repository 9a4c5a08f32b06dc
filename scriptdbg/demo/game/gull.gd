class_name Gull
extends Node2D
## Roams over the sea, and now and then dives for a pearl.

const DIVE_CHANCE := 0.35
const RANGE := 440.0  # Beyond this it is out of sight, and comes back from the other side.
const WING := [Vector2(2, 0), Vector2(4, 7), Vector2(-4, 16), Vector2(-1, 7), Vector2(-3, 0)]

var speed := randf_range(55, 80)
var goal := Vector2.ZERO
var stolen := 0

var _sea: Sea
var _wingbeat := randf() * TAU


func _init(sea: Sea, number: int) -> void:
	_sea = sea
	name = "Gull%d" % number
	z_index = 2


func _ready() -> void:
	position = _somewhere_in_view()
	choose_goal()


func _process(delta: float) -> void:
	_wingbeat += 6 * delta
	scale.y = 0.85 + 0.15 * sin(_wingbeat)
	rotation = lerp_angle(rotation, position.angle_to_point(goal), 6 * delta)
	position = position.move_toward(goal, speed * delta)
	if position == goal:
		if _sea.take_pearl(position, 1):
			stolen += 1
			Live.emit("pearls/stolen")
		choose_goal()
	elif position.distance_to(_sea.centre) > RANGE:
		position = _sea.centre + (_sea.centre - position) * 0.95
		choose_goal()


func choose_goal() -> void:
	goal = _somewhere_in_view()
	var chunk := _sea.chunk_at(goal)
	if chunk != null and chunk.has_pearl and randf() < DIVE_CHANCE:
		goal = chunk.position + chunk.chart.pearl


func _somewhere_in_view() -> Vector2:
	return _sea.centre + Vector2(randf_range(-300, 300), randf_range(-180, 180))


func _draw() -> void:
	for side: int in [-1, 1]:
		draw_set_transform(Vector2.ZERO, 0, Vector2(1, side))
		draw_colored_polygon(WING, Palette.FOAM)
	draw_line(Vector2(-7, 0), Vector2(6, 0), Palette.FOAM, 3)
	draw_circle(Vector2(7, 0), 1.5, Palette.CORAL)
