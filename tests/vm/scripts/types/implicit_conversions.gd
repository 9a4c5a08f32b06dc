func test():
	var values = [true, 2, "red", &"name", Vector2(1.9, 2), [1.5], PackedByteArray([1]), 0xff0000ff]
	var from_bool: float = values[0]
	var from_int: bool = values[1]
	prints(from_bool, from_int)  # out: 1.0 true
	var name: StringName = values[2]
	var path: NodePath = values[2]
	var text: String = values[3]
	print([name, path, text])  # out: [&"red", ^"red", "name"]
	var cell: Vector2i = values[4]
	var packed: PackedInt32Array = values[5]
	var array: Array = values[6]
	prints(cell, packed, array is Array)  # out: (1, 2) [1] true
	var named: Color = values[2]
	var coded: Color = values[7]
	prints(named == Color.RED, coded == Color.RED)  # out: true true
