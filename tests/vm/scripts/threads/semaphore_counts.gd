# A semaphore starts at zero, and post takes a count.
func test():
	var semaphore := Semaphore.new()
	print(semaphore.try_wait())  # out: false
	semaphore.post(2)
	semaphore.wait()
	prints(semaphore.try_wait(), semaphore.try_wait())  # out: true false
