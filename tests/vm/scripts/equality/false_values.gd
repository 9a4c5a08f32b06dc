func test():
	var gone = Object.new()
	gone.free()
	var falses = [null, 0, 0.0, "", &"", ^"", [], {}, PackedByteArray(), Vector2(), Vector3i()]
	falses += [Color.BLACK, Callable(), gone]
	print(falses.filter(func(value): return true if value else false))  # out: []
	var trues = [-1, 0.1, "0", [0], {0: 0}, Vector2.UP, Color(0, 0, 0, 0), test, self]
	print(trues.filter(func(value): return not value))  # out: []
