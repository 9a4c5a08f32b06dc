const TABLE = {"items": [1]}

func overwrite(items):
	items[0] = 2  # script_error: read-only

func test():
	var items = TABLE.items
	prints(TABLE.is_read_only(), items.is_read_only())  # out: true true
	overwrite(items)
	items.append(2)  # error: read-only
	prints(items, items.duplicate().is_read_only())  # out: [1] false
