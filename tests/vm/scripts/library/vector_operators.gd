func test():
	prints(Vector2(1, 2) + Vector2.ONE, 2 * Vector2(1, 2), -Vector2i(1, 2))  # out: (2.0, 3.0) (2.0, 4.0) (-1, -2)
	prints(Vector2i(-7, 7) / 2, Vector2i(-7, 7) % 2, Vector2i(1, 2) * 0.5)  # out: (-3, 3) (-1, 1) (0.5, 1.0)
	prints(Vector3.ONE / 0.0, Vector2i(Vector2(-1.9, 1.9)), Vector3.UP[1])  # out: (inf, inf, inf) (-1, 1) 1.0
