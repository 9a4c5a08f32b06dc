func wrong_type(value):
	return "abc".substr(value)  # script_error: argument 1

func no_constructor(value):
	return Vector2(value)  # script_error: constructor

func too_large(size):
	[].resize(size)  # script_error: Out of memory

func test():
	wrong_type("1")
	no_constructor("1")
	too_large(1 << 60)
