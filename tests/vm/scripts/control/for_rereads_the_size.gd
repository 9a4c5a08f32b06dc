func test():
	var queue = [3]
	for n in queue:
		if n > 1:
			queue.append(n - 1)
	print(queue)  # out: [3, 2, 1]
	for n in queue:
		print(queue.pop_back())
	# out: 1
	# out: 2
