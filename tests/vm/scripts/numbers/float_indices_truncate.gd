func test():
	var letters = ["a", "b", "c"]
	print(letters[1.9])  # out: b
	print(range(1.9, 4.9))  # out: [1, 2, 3]
	for n in range(1.9):
		print(n)  # out: 0
