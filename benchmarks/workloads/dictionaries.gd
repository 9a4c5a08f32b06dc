func time_int_keys() -> int:
	var squares := {}
	for i in range(20000):
		squares[i] = i * i
	for i in range(0, 30000, 3):
		if squares.has(i):
			squares.erase(i)
	var total := 0
	for key in squares:
		total += squares[key]
	return total


func time_counting() -> int:
	var words := ["sword", "shield", "potion", "arrow", "gold", "key", "map"]
	var counts := {}
	for i in range(20000):
		var word: String = words[(i * i) % 7]
		if word in counts:
			counts[word] += 1
		else:
			counts[word] = 1
		counts["all"] = counts.get("all", 0) + 1
	return counts["sword"] + counts["all"] + counts.size()


func time_records() -> int:
	var units := []
	for i in range(2000):
		units.append({"health": 100 + i, "armour": i % 5, "alive": true})
	var alive := 0
	for turn in range(8):
		for unit in units:
			unit["health"] -= 30 - unit.armour
			unit.alive = unit.health > 0
			if unit.alive:
				alive += 1
	return alive
