func time_motion() -> int:
	var place := Vector2(0, 100)
	var velocity := Vector2(3, 0)
	var gravity := Vector2(0, -10)
	var delta := 0.015625
	for i in range(10000):
		velocity += gravity * delta
		place += velocity * delta
		if place.y < 0.0:
			velocity.y = abs(velocity.y)
	return int(place.x + place.y)


func time_steering() -> int:
	var place := Vector2()
	var near := 0
	for i in range(5000):
		var target := Vector2(i % 100, i % 37)
		place += (target - place).normalized() * 2.0
		if place.distance_to(target) < 20.0:
			near += 1
	return near


func time_space() -> int:
	var total := Vector3()
	var up := Vector3(0, 1, 0)
	for i in range(5000):
		var point := Vector3(i % 10, 1, i % 3)
		total += point.cross(up) * point.dot(up) - point / 2.0
	return int(total.x + total.y + total.z)
