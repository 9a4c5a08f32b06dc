# A task runs off main, and its id is forgotten once it has been waited for.
func test():
	var gate := Semaphore.new()
	var seen := []
	var id := WorkerThreadPool.add_task(func():
		gate.wait()
		seen.assign([Thread.is_main_thread(), WorkerThreadPool.get_caller_task_id()])
	)
	print(WorkerThreadPool.is_task_completed(id))  # out: false
	gate.post()
	print(WorkerThreadPool.wait_for_task_completion(id) == OK)  # out: true
	print(seen == [false, id])  # out: true
	var code := WorkerThreadPool.wait_for_task_completion(id)  # error: Invalid task ID
	print(code == ERR_INVALID_PARAMETER)  # out: true
