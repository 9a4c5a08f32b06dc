# Nodes are found by path, and names are unique among siblings.
extends Node

func _ready():
	var a := named(self, "A")
	var b := named(a, "B")
	print($A/B == b and b.get_node("../..") == self)  # out: true
	prints(b.get_path(), b.get_path_to(self), get_path_to(b))  # out: /root/PathsAndNames/A/B ../.. A/B
	print(get_node("/root/PathsAndNames/A") == a)  # out: true
	b.owner = self
	b.unique_name_in_owner = true
	print(%B == b and find_child("?") == b)  # out: true
	print(named(self, "A").name)  # out: @Node@2
	get_child(-1).name = "A"
	print(get_children().map(func(child): return child.name))  # out: [&"A", &"A2"]
	print(str(a).begins_with("A:<Node#"))  # out: true
	print(get_node_or_null("Nobody"))  # out: <Object#null>
	print($Nobody == null)  # error: Node not found: "Nobody"
	# out: true

func named(parent: Node, text: String) -> Node:
	var node := Node.new()
	node.name = text
	parent.add_child(node)
	return node
