func test():
	var items = [5, 1, 5, 3]
	prints(items.find(5, 1), items.rfind(5), items.rfind(5, 1), items.find(7))  # out: 2 2 0 -1
	prints(items.count(5), items.has(3), items.min(), items.max(), [].max())  # out: 2 true 1 5 <null>
	prints(items.slice(1, -1), items.slice(-1, 0, -2))  # out: [1, 5] [3, 1]
	items.sort()
	prints(items, items.bsearch(5), items.bsearch(5, false))  # out: [1, 3, 5, 5] 2 4
