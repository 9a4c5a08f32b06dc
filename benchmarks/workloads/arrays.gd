func time_sieve() -> int:
	var composite := []
	for i in range(30000):
		composite.append(false)
	var primes := 0
	for i in range(2, composite.size()):
		if not composite[i]:
			primes += 1
			var j: int = i * i
			while j < composite.size():
				composite[j] = true
				j += i
	return primes


func time_grid() -> int:
	var grid := []
	for y in range(100):
		var row := []
		for x in range(100):
			row.append((x * y) % 10)
		grid.append(row)
	for y in range(1, 99):
		for x in range(1, 99):
			grid[y][x] = (grid[y - 1][x] + grid[y + 1][x] + grid[y][x - 1] + grid[y][x + 1]) / 4
	var total := 0
	for row in grid:
		for cell in row:
			total += cell
	return total


func time_insertion_sort() -> int:
	var items := []
	for i in range(400):
		items.append((i * 7919) % 1009)
	for i in range(1, items.size()):
		var item: int = items[i]
		var j: int = i - 1
		while j >= 0 and items[j] > item:
			items[j + 1] = items[j]
			j -= 1
		items[j + 1] = item
	return items[0] + items[200] + items[399]


func time_stack() -> int:
	var pending := [[0, 15000]]
	var total := 0
	while pending.size() > 0:
		var span: Array = pending.pop_back()
		if span[1] - span[0] <= 2:
			total += span[0]
		else:
			var middle: int = (span[0] + span[1]) / 2
			pending.push_back([span[0], middle])
			pending.push_back([middle, span[1]])
	return total
