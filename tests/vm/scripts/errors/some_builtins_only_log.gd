func test():
	var empty = []
	print(empty.front())  # error: empty array
	# out: <null>
	print(empty.pop_front())  # out: <null>
	push_error("logged ", 1)  # error: logged 1
	push_warning("warned")  # warning: warned
	print("carried on")  # out: carried on
