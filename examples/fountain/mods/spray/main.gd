extends Node
## Sprays drops from the bottom of the screen, and bursts where the player clicks.

var age := 0.0


func _ready() -> void:
	while true:
		await get_tree().create_timer(0.01).timeout
		var angle := sin(age * 9.0) * 0.3
		world.spawn(Vector2(SCREEN.x / 2, SCREEN.y), Vector2.UP.rotated(angle) * 520)


func _process(delta: float) -> void:
	age += delta


func on_click(at: Vector2) -> void:
	for i in 24:
		world.spawn(at, Vector2.from_angle(TAU * i / 24) * 150)
