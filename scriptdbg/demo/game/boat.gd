class_name Boat
extends Node2D
## The player.

signal found_pearl

const BEAM := 12.0
const REACH := 24.0
const ACCELERATION := 400.0

const HULL := [Vector2(-18, 1), Vector2(20, 0), Vector2(12, 10), Vector2(-13, 10)]
const MAINSAIL := [Vector2(0, -30), Vector2(0, -2), Vector2(-17, -2), Vector2(-11, -17)]
const JIB := [Vector2(3, -25), Vector2(17, -3), Vector2(3, -2)]
const PENNANT := [Vector2(1, -36), Vector2(1, -30), Vector2(-9, -33)]

var top_speed := 150.0
var velocity := Vector2.ZERO

var _sea: Sea
var _swell := 0.0


func _init(sea: Sea) -> void:
	_sea = sea
	name = "Boat"
	position = Vector2(Chart.SIZE, Chart.SIZE) / 2
	z_index = 1


func _process(delta: float) -> void:
	var helm := Input.get_vector("sail_left", "sail_right", "sail_up", "sail_down")
	velocity = velocity.move_toward(helm * top_speed, ACCELERATION * delta)
	Live.emit("boat/speed", velocity.length())
	if velocity != Vector2.ZERO:
		_sail(velocity * delta)
	if helm.x != 0:
		scale.x = signf(helm.x)
	_swell += 2.5 * delta
	rotation = 0.05 * sin(_swell) - velocity.x / 1500
	if _sea.take_pearl(position, REACH):
		found_pearl.emit()


## Where the shore is in the way, it veers along it.
func _sail(step: Vector2) -> void:
	var is_aground := not _sea.is_open(position, BEAM)  # A debugger can put it anywhere.
	for veer: float in [0.0, 0.6, -0.6, 1.2, -1.2]:
		var ahead := position + step.rotated(veer) * cos(veer)
		if is_aground or _sea.is_open(ahead, BEAM):
			position = ahead
			return


func _draw() -> void:
	draw_line(Vector2(-22, 11), Vector2(20, 11), Palette.SHALLOWS, 3)
	draw_colored_polygon(HULL, Palette.CORAL)
	draw_colored_polygon(MAINSAIL, Palette.FOAM)
	draw_colored_polygon(JIB, Palette.SAND)
	draw_colored_polygon(PENNANT, Palette.CORAL)
