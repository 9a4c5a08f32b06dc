# A change that would break the tree is refused with an error.
extends Node

func _ready():
	var child := Node.new()
	add_child(child)
	add_child(child)  # error: already has the parent
	add_child(null)  # error: needs a node
	get_parent().add_child(Node.new())  # error: busy setting up
	var outside := Node.new()
	outside.add_child(outside)  # error: below itself
	remove_child(outside)  # error: is not a child
	child.owner = outside  # error: must be an ancestor
	get_child(1)  # error: out of bounds
	outside.get_tree()  # error: not inside the tree
	print(get_child_count())  # out: 1
