func test():
	var n = 0
	while true:
		n += 1
		if n % 2 == 0:
			continue
		elif n > 4:
			break
		else:
			print(n)
	# out: 1
	# out: 3
