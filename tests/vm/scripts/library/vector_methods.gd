func test():
	var v := Vector2(3, 4)
	prints(v.length(), v.normalized(), v.dot(Vector2.DOWN), v.limit_length(2.5))  # out: 5.0 (0.6, 0.8) 4.0 (1.5, 2.0)
	print(Vector2.ONE.length())  # out: 1.41421353816986
	print(Vector2.RIGHT.rotated(PI / 2).is_equal_approx(Vector2.DOWN))  # out: true
	prints(v.move_toward(Vector2(3, 0), 1), v.lerp(Vector2.ZERO, 0.5))  # out: (3.0, 3.0) (1.5, 2.0)
	prints(v.bounce(Vector2.UP), v.slide(Vector2.UP), v.clampf(0, 3.5))  # out: (3.0, -4.0) (3.0, 0.0) (3.0, 3.5)
	prints(Vector3.RIGHT.cross(Vector3.UP), Vector2i(3, -4).distance_squared_to(Vector2i.ZERO))  # out: (0.0, 0.0, 1.0) 25
