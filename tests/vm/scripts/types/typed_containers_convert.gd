func test():
	var inexact = 2.9
	var numbers: Array[int] = [inexact]
	numbers.append(inexact)
	numbers[0] = inexact + 1
	print(numbers)  # out: [3, 2]
	var table: Dictionary[float, int] = {}
	table[1] = inexact
	prints(table, table[1], table.has(1))  # out: { 1.0: 2 } 2 true
