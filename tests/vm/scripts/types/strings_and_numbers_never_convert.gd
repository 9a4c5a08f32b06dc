func to_number(value):
	var _n: int = value  # script_error: 'String' to a variable of type 'int'

func to_text(value):
	var _text: String = value  # script_error: 'int' to a variable of type 'String'

func test():
	to_number("1")
	to_text(1)
