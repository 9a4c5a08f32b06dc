func test():
	var room := Rect2i(0, 0, 4, 4)
	prints(room.has_point(Vector2i(3, 3)), room.has_point(room.end), room.get_center())  # out: true false (2, 2)
	print(room.intersection(Rect2i(2, 2, 9, 9)))  # out: [P: (2, 2), S: (2, 2)]
	print(room.grow(1).merge(Rect2i(9, 0, 1, 1)))  # out: [P: (-1, -1), S: (11, 6)]
	room.end = Vector2i(2, 3)
	prints(room.get_area(), Rect2(room).intersects(Rect2(2, 0, 1, 1)))  # out: 6 false
