var ratio: float
var flag: bool
var table: Dictionary
var point: Vector2i
var color: Color
var object: RefCounted
var anything

func test():
	var text: String
	prints(ratio, flag, [text], table, point)  # out: 0.0 false [""] {  } (0, 0)
	prints(color, object, anything)  # out: (0.0, 0.0, 0.0, 1.0) <null> <null>
