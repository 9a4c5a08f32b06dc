# A group lists its nodes that are in the tree, in tree order.
extends Node

class Unit extends Node:
	func hit(damage): prints(get_index(), damage)

func _ready():
	var units := [Unit.new(), Unit.new(), Node.new(), Unit.new()]
	for i in [3, 2, 1, 0]:
		units[i].add_to_group("units")
	for unit in units.slice(0, 3):
		add_child(unit)
	print(get_tree().get_nodes_in_group("units") == get_children())  # out: true
	get_tree().call_group("units", "hit", 5)
	# out: 0 5
	# out: 1 5
	units[0].remove_from_group("units")
	print(get_tree().get_first_node_in_group("units") == units[1])  # out: true
	print(units[3].get_groups())  # out: [&"units"]
