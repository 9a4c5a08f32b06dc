# Keys that are added are reached, and erasing the current key ends the loop.
func test():
	var table = {1: true}
	for key in table:
		if key < 3:
			table[key + 1] = true
	print(table.keys())  # out: [1, 2, 3]
	for key in table:
		table.erase(key)
	print(table.keys())  # out: [2, 3]
