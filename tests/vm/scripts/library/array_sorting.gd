func test():
	var mixed = [2.5, 1, 2]
	var pairs = [[2, "a"], [1, "b"], [1, "a"]]
	var cells = [Vector2i(1, 0), Vector2i(0, 5)]
	for items in [mixed, pairs, cells]:
		items.sort()
		print(items)
	# out: [1, 2, 2.5]
	# out: [[1, "a"], [1, "b"], [2, "a"]]
	# out: [(0, 5), (1, 0)]
