func test():
	print(var_to_str([null, 1, 2.0, "a", &"b", ^"c"]))  # out: [null, 1, 2.0, "a", &"b", NodePath("c")]
	print(var_to_str(Rect2(0.1, 2, 3, 4)))  # out: Rect2(0.1, 2, 3, 4)
	print(var_to_str(PackedVector2Array([Vector2.ONE])))  # out: PackedVector2Array(1, 1)
	var numbers: Array[int] = [1]
	print(var_to_str(numbers))  # out: Array[int]([1])
	print(var_to_str({"b": 1, "a": {}}))
	# out: {
	# out: "a": {},
	# out: "b": 1
	# out: }
