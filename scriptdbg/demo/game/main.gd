extends Node2D
## Pearl Sea: sail an endless sea and gather its pearls before the gulls do.
##
## Worker threads chart the sea as it comes into view. They are in surveyors.gd.

const GULLS := 3
const CAMERA_LAG := 0.3  # Seconds.

var pearls := 0
var gulls: Array[Gull] = []

var sea := Sea.new()
var boat := Boat.new(sea)
var hud := Hud.new()


func _ready() -> void:
	name = "Game"
	add_child(sea)
	add_child(hud)
	sea.add_child(boat)
	add_gulls(GULLS)
	sea.centre = boat.position
	boat.found_pearl.connect(_on_found_pearl)
	Live.set_command("gulls [count=1]", add_gulls, "Lets more gulls loose.")
	Live.set_command("warp [x=100] [y=100]", warp, "Puts the boat there.")
	Live.set_taker("game", take_stock)
	Live.tie("pearls/stolen", "A gull has stolen a pearl.", "gulls", 1, "yellow")
	Live.say("Try /gulls 20, and watch frame_time.", "game", 1, "cyan")
	print("Fair winds! Sail with WASD or the arrows.")


func _process(delta: float) -> void:
	if sea.centre.distance_to(boat.position) > 0.5:
		sea.centre = sea.centre.lerp(boat.position, delta / CAMERA_LAG)


func add_gulls(count: int) -> String:
	for index in count:
		gulls.append(Gull.new(sea, gulls.size() + 1))
		sea.add_child(gulls[-1])
	return "%d gulls are about." % gulls.size()


func warp(x: int, y: int) -> void:
	boat.position = Vector2(x, y)


## A snapshot calls this in each of its frames.
func take_stock() -> void:
	Live.write("pearls", pearls)
	Live.write("boat/speed", boat.velocity.length(), "max")
	for gull in gulls:
		Live.write("gulls/speed", gull.speed, "average")


func _on_found_pearl() -> void:
	pearls += 1
	Live.emit("pearls/found")
	hud.score = pearls
	if pearls % 5 == 0:
		print("%d pearls aboard." % pearls)
