class_name Chart
extends RefCounted
## What lies in one square cell of the sea. Places are measured from the cell's corner.

const SIZE := 200
const SEED := 1
const ISLAND_CHANCE := 0.6
const SHELF := 18  # How far shallow water reaches from the shore.

var cell: Vector2i
var title := ""
var title_spot := Vector2.ZERO
var mounds: Array[Vector3] = []  # An island is a few discs that overlap: x, y and radius.
var ripples: Array[Vector2] = []
var pearl := Vector2.ZERO

var _dice := RandomNumberGenerator.new()


func _init(charted_cell: Vector2i) -> void:
	cell = charted_cell
	_dice.seed = hash("%d %d %d" % [SEED, cell.x, cell.y])  # A cell always has the same island.


func has_island() -> bool:
	return not mounds.is_empty()


func find_island() -> void:
	if cell != Vector2i.ZERO and _dice.randf() < ISLAND_CHANCE:  # The boat starts in open water.
		var spot := _random_spot(70)
		var heading := _dice.randf() * TAU
		for index in _dice.randi_range(3, 9):
			var radius := _dice.randf_range(16, 34)
			var margin := radius + SHELF
			spot = spot.clampf(margin, SIZE - margin)
			mounds.append(Vector3(spot.x, spot.y, radius))
			if spot.y + margin > title_spot.y:  # The title goes below the southern shore.
				title_spot = Vector2(clampf(spot.x, 50, SIZE - 50), spot.y + margin)
			heading += _dice.randf_range(-0.5, 0.9)
			spot += Vector2.from_angle(heading) * radius * 0.65
	for index in 3:
		var spot := _random_spot(16)
		if distance_to_shore(spot) > SHELF + 12:
			ripples.append(spot)


## Each survey finds the pearl somewhere else.
func find_pearl() -> void:
	_dice.randomize()
	pearl = _random_spot(24)
	while distance_to_shore(pearl) < 14 or pearl.distance_to(title_spot) < 54:
		pearl = _random_spot(24)


## It is negative on land.
func distance_to_shore(spot: Vector2) -> float:
	var nearest := INF
	for mound in mounds:
		nearest = minf(nearest, spot.distance_to(Vector2(mound.x, mound.y)) - mound.z)
	return nearest


func _random_spot(margin: float) -> Vector2:
	var x := _dice.randf_range(margin, SIZE - margin)
	var y := _dice.randf_range(margin, SIZE - margin)
	return Vector2(x, y)
