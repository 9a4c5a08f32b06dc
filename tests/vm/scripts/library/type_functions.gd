func test():
	prints(typeof(1.5) == TYPE_FLOAT, type_string(typeof(&"a")), TYPE_PACKED_VECTOR2_ARRAY)  # out: true StringName 35
	prints(len("abc"), len({1: 2}), type_convert("12", TYPE_INT), bool(2), float("1"))  # out: 3 1 12 true 1.0
	prints(is_same([], []), ERR_BUSY, error_string(ERR_BUSY))  # out: false 44 Busy
