extends Node2D
## Pearl Sea: sail an endless sea and gather its pearls before the gulls do.
##
## Worker threads chart the sea as it comes into view. They are in surveyors.gd.

const GULLS := 3
const CAMERA_LAG := 0.3  # Seconds.

var pearls := 0

var sea := Sea.new()
var boat := Boat.new(sea)
var hud := Hud.new()


func _ready() -> void:
	name = "Game"
	add_child(sea)
	add_child(hud)
	sea.add_child(boat)
	for index in GULLS:
		sea.add_child(Gull.new(sea, index + 1))
	sea.centre = boat.position
	boat.found_pearl.connect(_on_found_pearl)
	print("Fair winds! Sail with WASD or the arrows.")


func _process(delta: float) -> void:
	if sea.centre.distance_to(boat.position) > 0.5:
		sea.centre = sea.centre.lerp(boat.position, delta / CAMERA_LAG)


func _on_found_pearl() -> void:
	pearls += 1
	hud.score = pearls
	if pearls % 5 == 0:
		print("%d pearls aboard." % pearls)
