func fails():
	var empty = []
	print(empty[0])  # script_error: Out of bounds
	print("never")

func test():
	fails()
	print("carried on")  # out: carried on
