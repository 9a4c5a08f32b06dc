class Body:
	var pos := Vector2():
		get:
			print("get")
			return pos
		set(value):
			print("set ", value)
			pos = value

func test():
	var body = Body.new()
	body.pos.x = 1
	# out: get
	# out: set (1.0, 0.0)
