# queue_free waits for the end of the frame, and takes the children too.
extends Node

func _ready():
	var child := Node.new()
	var grandchild := Node.new()
	child.add_child(grandchild)
	add_child(child)
	child.queue_free()
	child.queue_free()
	prints(is_instance_valid(child), child.is_queued_for_deletion())  # out: true true
	await get_tree().process_frame
	prints(is_instance_valid(grandchild), get_child_count(), child)  # out: false 0 <Freed Object>
