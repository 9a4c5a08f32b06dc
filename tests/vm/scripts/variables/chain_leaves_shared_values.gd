var items := [Vector2()]:
	set(value):
		print("never")

func test():
	self.items[0].x = 1
	items[0].y += 2
	print(items)  # out: [(1.0, 2.0)]
