# A mutex keeps a read, a pause and a write together.
var mutex := Mutex.new()
var count := 0

func test():
	var threads: Array[Thread] = []
	for i in 4:
		threads.append(Thread.new())
		threads[i].start(add)
	for thread in threads:
		thread.wait_to_finish()
	print(count)  # out: 200

func add():
	for i in 50:
		mutex.lock()
		var seen := count
		OS.delay_usec(20)
		count = seen + 1
		mutex.unlock()
