class_name Barn
extends RefCounted

const CAPACITY := 500000

var sacks := 0


func store(amount: int) -> void:
	var total := sacks + amount
	sacks = mini(total, CAPACITY)
