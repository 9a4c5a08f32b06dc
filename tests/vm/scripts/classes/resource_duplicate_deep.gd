# A deep duplicate copies containers, and once each the inner resources that have no file.
class Part extends Resource:
	@export var parts: Array[Part] = []
	@export var by_name := {}

func test():
	var whole := Part.new()
	var inner := Part.new()
	var saved := Part.new()
	saved.resource_path = "res://saved.tres"
	whole.parts = [inner, saved]
	whole.by_name.inner = inner
	var copy: Part = whole.duplicate(true)
	prints(copy.parts[0] == inner, copy.parts[1] == saved)  # out: false true
	print(copy.by_name.inner == copy.parts[0])  # out: true
	print(whole.duplicate_deep(Resource.DEEP_DUPLICATE_ALL).parts[1] == saved)  # out: false
	copy = whole.duplicate_deep(Resource.DEEP_DUPLICATE_NONE)
	prints(copy.parts == whole.parts, is_same(copy.parts, whole.parts))  # out: true false
