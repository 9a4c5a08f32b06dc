extends Node
## Each day two farmhands harvest a field each, on threads of their own.

const DAYS := 10
const PLANTS := 125

var barn := Barn.new()
var day := 0


func _process(_delta: float) -> void:
	day += 1
	var hands: Array[Thread] = [Thread.new(), Thread.new()]
	for hand in hands:
		hand.start(harvest)
	for hand in hands:
		hand.wait_to_finish()
	if day == DAYS:
		print("The barn holds %d sacks." % barn.sacks)
		get_tree().quit()


## Walks a spiral from plant to plant. Returns the distance.
func harvest() -> float:
	var at := Vector2.ZERO
	var walked := 0.0
	for plant in PLANTS:
		var next := Vector2.RIGHT.rotated(plant * 0.5) * plant
		walked += at.distance_to(next)
		at = next
		barn.store(1)
	return walked
