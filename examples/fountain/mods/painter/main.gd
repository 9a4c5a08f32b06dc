## Gives each new drop the next colour of the rainbow.

var hue := 0.0


func on_drop(drop: Drop) -> void:
	hue = fmod(hue + 0.01, 1.0)
	drop.paint(Color.from_hsv(hue, 0.7, 1.0), 4 + absf(drop.velocity.x) / 40)
