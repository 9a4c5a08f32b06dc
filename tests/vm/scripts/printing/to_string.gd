class Point:
	var x = 1

	func _to_string():
		return "Point %d" % x

func test():
	var point = Point.new()
	print(point, " ", [point])  # out: Point 1 [Point 1]
	print(str(point) + "!")  # out: Point 1!
	print("%9s|" % point)  # out:   Point 1|
	print("{0}".format([point]))  # out: Point 1
