func collect(item, items = []):
	items.append(item)
	return items

func span(low, high = low + 10):
	return [low, high]

func test():
	prints(collect(1), collect(2))  # out: [1] [2]
	prints(span(1), span(1, 2))  # out: [1, 11] [1, 2]
