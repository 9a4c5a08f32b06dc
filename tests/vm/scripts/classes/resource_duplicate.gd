# A duplicate is constructed afresh, and then given the exported variables through their setters.
class Item extends Resource:
	@export var count := 1:
		set(value):
			count = value
			writes += 1
	@export var tags: Array[String] = []
	@export_group("Not an export")
	var wear := 0
	var writes := 0

func test():
	var item := Item.new()
	item.resource_name = "sword"
	item.count = 4
	item.count = 5
	item.wear = 9
	item.set_meta("owner", "me")
	var copy: Item = item.duplicate()
	prints(copy.resource_name, copy.count, copy.wear, copy.writes)  # out: sword 5 0 1
	prints(copy.get_meta("owner"), is_same(copy.tags, item.tags))  # out: me true
	print(Resource.new().duplicate().get_class())  # out: Resource
