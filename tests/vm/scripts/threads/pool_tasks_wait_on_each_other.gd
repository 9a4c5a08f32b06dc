# Tasks may wait for other tasks to any depth, and meet at a semaphore.
var reached := 0

func test():
	descend(30)
	print(reached)  # out: 30
	var arrived := Semaphore.new()
	var leave := Semaphore.new()
	var id := WorkerThreadPool.add_group_task(func(_i): arrived.post(); leave.wait(), 8)
	for i in 8:
		arrived.wait()
	leave.post(8)
	WorkerThreadPool.wait_for_group_task_completion(id)
	print("all met")  # out: all met

func descend(levels):
	if levels > 0:
		reached += 1
		var id := WorkerThreadPool.add_task(descend.bind(levels - 1))
		WorkerThreadPool.wait_for_task_completion(id)
