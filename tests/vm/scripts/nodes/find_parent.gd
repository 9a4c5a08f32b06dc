# `find_parent` searches the ancestors, nearest first, and never the node itself.
extends Node

func _ready():
	var level := Node.new()
	level.name = "FindMe"
	var leaf := Node.new()
	leaf.name = "FindLeaf"
	add_child(level)
	level.add_child(leaf)
	prints(leaf.find_parent("Find*").name, leaf.find_parent("x") == null)  # out: FindMe true
