func test():
	for pass_number in 2:
		var untyped
		var count: int
		var items: Array
		prints(untyped, count, items)
		untyped = 1
		count = 1
		items.append(1)
	# out: <null> 0 []
	# out: <null> 0 []
