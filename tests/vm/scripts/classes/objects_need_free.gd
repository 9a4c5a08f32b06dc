class Manual extends Object:
	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			print("predelete")

func test():
	var id = Manual.new().get_instance_id()
	var object = instance_from_id(id)
	print(is_instance_valid(object))  # out: true
	object.free()  # out: predelete
	print(is_instance_valid(object))  # out: false
	object.get_class()  # script_error: freed
