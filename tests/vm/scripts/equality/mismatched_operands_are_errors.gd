func add(a, b):
	return a + b  # script_error: Invalid operands 'bool' and 'int'

func equal_to_bool(a, b):
	return a == b  # script_error: Invalid operands 'int' and 'bool'

func equal_to_text(a, b):
	return a == b  # script_error: Invalid operands 'String' and 'int'

func times(a, b):
	return a * b  # script_error: Invalid operands 'String' and 'int'

func test():
	add(true, 1)
	equal_to_bool(1, true)
	equal_to_text("1", 1)
	times("a", 3)
