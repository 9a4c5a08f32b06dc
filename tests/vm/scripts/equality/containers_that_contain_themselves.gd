func looped():
	var items = [1]
	items.append(items)
	items.append({"back": items})
	return items

func test():
	var items = looped()
	print(items)  # out: [1, [...], { "back": [...] }]
	print(items == looped())  # out: true
	print(items < looped() + [0])  # out: true
	print(hash(items) == hash(looped()))  # out: true
	print({items: "found"}[looped()])  # out: found
	var copy = items.duplicate(true)
	prints(is_same(copy[1], copy), is_same(copy[1], items))  # out: true false
