# is_alive means still running; is_started stays true until the thread is joined.
func test():
	var thread := Thread.new()
	var gate := Semaphore.new()
	prints(thread.is_started(), thread.is_alive())  # out: false false
	thread.start(gate.wait)
	prints(thread.is_started(), thread.is_alive())  # out: true true
	gate.post()
	while thread.is_alive():
		OS.delay_usec(100)
	prints(thread.is_started(), thread.is_alive())  # out: true false
	thread.wait_to_finish()
	prints(thread.is_started(), thread.is_alive())  # out: false false
