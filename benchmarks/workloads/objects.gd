class Link:
	var value := 0
	var next = null


class Enemy:
	var health := 100
	var title := "enemy"
	var loot := []

	func _init(level: int) -> void:
		health += level


func time_fields() -> int:
	var total := 0
	for chain in range(200):
		var head = null
		for i in range(50):
			var link := Link.new()
			link.value = i
			link.next = head
			head = link
		while head != null:
			total += head.value
			head = head.next
	return total


func time_constructors() -> int:
	var total := 0
	for i in range(10000):
		var enemy := Enemy.new(i)
		total += enemy.health
	return total
