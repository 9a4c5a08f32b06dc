func test():
	for pair in [[7, 2], [-7, 2], [7, -2], [-7, -2]]:
		prints(pair[0] / pair[1], pair[0] % pair[1])
	# out: 3 1
	# out: -3 -1
	# out: -3 1
	# out: 3 -1
