extends RefCounted
const Values = preload("res://values.gd")
const NAMES := ["a", "b"]
static var count := announce()
var parts: Array[Part] = [Part.new()]
var names := NAMES
var describe := func(): return [parts[0].number, is_same(names, NAMES), parts[0] is Part]

class Part:
	var number := randi() % 100

static func announce() -> int:
	print("initialised")
	return 10

func _init():
	count += 1
	parts.append(Part.new())
