# A literal takes its destination's element type after `+=` too, so the sum stays typed.
var trail: Array[Vector2] = []

func test():
	var ratios: Array[float] = [0.5]
	ratios += [1]
	trail += [Vector2i.ONE]
	prints(ratios, ratios is Array[float], trail)  # out: [0.5, 1.0] true [(1.0, 1.0)]
