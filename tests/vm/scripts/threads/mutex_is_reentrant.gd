# The owner may lock again, and must unlock as often.
var mutex := Mutex.new()

func test():
	mutex.lock()
	print(mutex.try_lock())  # out: true
	mutex.unlock()
	print(is_free())  # out: false
	mutex.unlock()
	print(is_free())  # out: true

func is_free():
	var thread := Thread.new()
	thread.start(mutex.try_lock)
	return thread.wait_to_finish()
