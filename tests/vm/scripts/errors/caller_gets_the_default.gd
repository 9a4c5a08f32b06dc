var nothing

func number() -> int:
	return nothing.size()  # script_error: size

func items() -> Array:
	return nothing.keys()  # script_error: keys

func untyped():
	return nothing.name  # script_error: name

func test():
	prints(number(), items(), untyped())  # out: 0 [] <null>
