# A group task calls its function once for each index.
func test():
	var squares := []
	squares.resize(20)
	var id := WorkerThreadPool.add_group_task(func(i): squares[i] = i * i, 20)
	while not WorkerThreadPool.is_group_task_completed(id):
		OS.delay_usec(100)
	print(WorkerThreadPool.get_group_processed_element_count(id))  # out: 20
	WorkerThreadPool.wait_for_group_task_completion(id)
	print(squares == range(20).map(func(i): return i * i))  # out: true
	id = WorkerThreadPool.add_group_task(func(_i): print("never"), 0)
	print(WorkerThreadPool.is_group_task_completed(id))  # out: true
