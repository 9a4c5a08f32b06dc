func test():
	var two := 2
	print(two ** -1)  # out: 0
	print(two ** -1.0)  # out: 0.5
	print((two + 1) ** 39)  # out: 4052555153018976256
