func test():
	var items = [2]
	items.push_front(1)
	items.append_array([3, 4, 3])
	items.insert(-1, 9)
	items.erase(3)
	print(items)  # out: [1, 2, 4, 9, 3]
	items.remove_at(1)
	prints(items.pop_back(), items.pop_front(), items.pop_at(-1), items)  # out: 3 1 9 [4]
	items.resize(3)
	items.reverse()
	print(items)  # out: [<null>, <null>, 4]
	items.fill(0)
	items.remove_at(3)  # error: out of bounds
	print(items)  # out: [0, 0, 0]
