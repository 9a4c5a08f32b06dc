func half() -> float:
	return 0.5

func test():
	var inferred := 1
	var plain = 1
	inferred = 2.9
	plain = 2.9
	prints(inferred, plain)  # out: 2 2.9
	var from_call := half()
	var from_method := "abc".length()
	var from_operator := Vector2i.ONE * 0.5
	from_call = 1
	from_method = 1.5
	from_operator = Vector2i.ONE
	prints(from_call, from_method, from_operator)  # out: 1.0 1 (1.0, 1.0)
