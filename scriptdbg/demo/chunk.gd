extends Node2D
## A strip of the map.

const WIDTH := 60
const HEIGHT := 4
const WATER := "~"

var index: int
var land := 0


func _init(chunk_index: int) -> void:
	index = chunk_index
	name = "Chunk%d" % index
	position = Vector2(0, index * HEIGHT)


func generate(noise: FastNoiseLite) -> Array[String]:
	var rows: Array[String] = []
	for y in HEIGHT:
		var row := ""
		for x in WIDTH:
			# A character is about twice as tall as it is wide.
			var tile := tile_at(noise.get_noise_2d(x, 2 * (index * HEIGHT + y)))
			if tile != WATER:
				land += 1
			row += tile
		rows.append(row)
	return rows


static func tile_at(height: float) -> String:
	if height < -0.05:
		return WATER
	if height < 0.1:
		return "."
	if height < 0.3:
		return "*"
	return "^"
