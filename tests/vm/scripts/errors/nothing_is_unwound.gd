var mutex := Mutex.new()

func fails(zero):
	mutex.lock()
	print(1 / zero)  # script_error: Division by zero
	mutex.unlock()

func test():
	fails(0)
	var thread := Thread.new()
	thread.start(mutex.try_lock)
	print(thread.wait_to_finish())  # out: false
	mutex.unlock()
