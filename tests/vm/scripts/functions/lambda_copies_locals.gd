func test():
	var count = 1
	var next = func():
		count += 1
		return count
	count = 100
	prints(next.call(), next.call(), count)  # out: 2 2 100
