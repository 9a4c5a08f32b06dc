func test():
	var originals = [Vector2(1, 2), Rect2(), Color.RED, "abc"]
	var point = originals[0]
	var rect = originals[1]
	var color = originals[2]
	var text = originals[3]
	point.x = 9
	rect.size.y = 9
	color.g = 1
	text[0] = "x"
	prints(point, rect.size, color.g, text)  # out: (9.0, 2.0) (0.0, 9.0) 1.0 xbc
	print(originals == [Vector2(1, 2), Rect2(), Color.RED, "abc"])  # out: true
