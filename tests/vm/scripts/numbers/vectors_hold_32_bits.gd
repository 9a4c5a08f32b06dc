func test():
	var point := Vector2(0.1, 0)
	print(point.x)  # out: 0.10000000149012
	point.y = 16777217.0
	print(point.y)  # out: 16777216.0
	print(Vector3(0.1, 0, 0).x == 0.1)  # out: false
	print(Color(0.1, 0, 0).r == Rect2(0.1, 0, 0, 0).position.x)  # out: true
	print(Vector2i(2147483647, 0) + Vector2i.ONE)  # out: (-2147483648, 1)
	print(Vector3i(1 << 32, 0, 0))  # out: (0, 0, 0)
