func test():
	var original = {"items": [[1]]}
	var shallow = original.duplicate()
	var deep = original.duplicate(true)
	original.items[0].append(2)
	prints(shallow, deep)  # out: { "items": [[1, 2]] } { "items": [[1]] }
