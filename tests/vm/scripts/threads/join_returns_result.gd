# wait_to_finish gives the function's result, and the Thread can then start again.
func test():
	var thread := Thread.new()
	print(thread.start(square.bind(7)) == OK)  # out: true
	print(thread.wait_to_finish())  # out: 49
	thread.start(func(): return "again", Thread.PRIORITY_LOW)
	print(thread.wait_to_finish())  # out: again

func square(n):
	return n * n
