func test():
	prints(Vector2(0.5, 3), Vector2i(1, -2))  # out: (0.5, 3.0) (1, -2)
	print(Vector3(1, 1000, 0.1) / 3)  # out: (0.333333, 333.3333, 0.033333)
	print(Color(1.0 / 3, 0.5, 0))  # out: (0.3333, 0.5, 0.0, 1.0)
	print(Rect2(1, 2, 3, 4))  # out: [P: (1.0, 2.0), S: (3.0, 4.0)]
