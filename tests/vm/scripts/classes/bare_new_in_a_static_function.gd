class Item:
	var count := 0

	static func stack(size: int) -> Item:
		var item := new()
		item.count = size
		return item

func test():
	print(Item.stack(3).count)  # out: 3
