# A script error ends only its function and unwinds nothing, so the mutex stays locked.
var mutex := Mutex.new()

func test():
	var thread := Thread.new()
	thread.start(fail.bind(0))
	print(thread.wait_to_finish())  # out: 0
	print(mutex.try_lock())  # out: false

func fail(zero: int) -> int:
	mutex.lock()
	var result := 1 / zero  # script_error: by zero
	mutex.unlock()
	return result
