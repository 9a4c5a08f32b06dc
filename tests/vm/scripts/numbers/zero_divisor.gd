func quotient(n: int):
	return 1 / n  # script_error: Division by zero

func remainder(n: int):
	return 1 % n  # script_error: Modulo by zero

func test():
	quotient(0)
	remainder(0)
