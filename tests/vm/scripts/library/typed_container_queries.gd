class Item:
	pass

func test():
	var items: Array[Item] = []
	items.resize(1)
	prints(items, items.is_typed(), items.get_typed_class_name())  # out: [<null>] true RefCounted
	prints(items.get_typed_builtin() == TYPE_OBJECT, items.get_typed_script() == Item)  # out: true true
	var table: Dictionary[String, Variant] = {}
	prints(table.is_typed_key(), table.is_typed_value())  # out: true false
	print(Array([1], TYPE_FLOAT, "", null))  # out: [1.0]
