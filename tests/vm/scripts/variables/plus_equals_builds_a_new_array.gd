func test():
	var items = [1]
	var alias = items
	items += [2]
	prints(items, alias)  # out: [1, 2] [1]
