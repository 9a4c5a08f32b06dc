# A Node2D's global place comes from its ancestors' positions, rotations and scales.
extends Node2D

func _ready():
	var child := Node2D.new()
	add_child(child)
	position = Vector2(10, 20)
	rotation_degrees = 90
	scale = Vector2(2, 2)
	child.position.x = 3
	print(child.global_position.round())  # out: (10.0, 26.0)
	print(is_equal_approx(child.global_rotation, PI / 2))  # out: true
	child.global_position = Vector2(2, 30)
	print(child.position.round())  # out: (5.0, 4.0)
	hide()
	prints(child.visible, child.is_visible_in_tree())  # out: true false
	var other := Node2D.new()
	other.position = Vector2(1, 1)
	add_child(other)
	child.reparent(other)
	print(child.global_position.round())  # out: (2.0, 30.0)
