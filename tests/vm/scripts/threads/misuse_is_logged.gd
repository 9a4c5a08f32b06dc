# Misusing a thread or a lock logs an error, and the script goes on.
func test():
	var thread := Thread.new()
	print(thread.wait_to_finish())  # error: not started
	# out: <null>
	var code := thread.start(Callable())  # error: invalid callable
	print(code == ERR_INVALID_PARAMETER)  # out: true
	thread.start(func(): return 1)
	code = thread.start(func(): return 2)  # error: already started
	print(code == ERR_ALREADY_IN_USE)  # out: true
	print(thread.wait_to_finish())  # out: 1
	thread.start(func(): thread.wait_to_finish())  # error: wait for itself
	thread.wait_to_finish()
	Mutex.new().unlock()  # error: has not locked
	Semaphore.new().post(0)  # error: at least once
