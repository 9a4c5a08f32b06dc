func test():
	var plain = RefCounted.new()
	print(str(plain) == "<RefCounted#%d>" % plain.get_instance_id())  # out: true
	var node = Node.new()
	node.name = "Hero"
	print(str(node) == "Hero:<Node#%d>" % node.get_instance_id())  # out: true
	print(node.get_parent())  # out: <Object#null>
	print(node.get_parent() == null)  # out: true
	node.free()
	print(node)  # out: <Freed Object>
