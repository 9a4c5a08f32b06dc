# Correct threaded work, for races_speed.py. Each function takes a size.
extends SceneTree


class Item:
	var weight := 0
	var tags := []


var mutex := Mutex.new()
var ready := Semaphore.new()
var total := 0
var queue := []
var slots := []


func time_counter(size: int) -> int:
	total = 0
	var threads := []
	for i in 4:
		threads.append(Thread.new())
		threads[i].start(count.bind(size))
	for thread in threads:
		thread.wait_to_finish()
	return total


func count(times: int) -> void:
	for i in times:
		mutex.lock()
		total += 1
		mutex.unlock()


func time_queue(size: int) -> int:
	var consumer := Thread.new()
	consumer.start(consume.bind(size))
	for i in size:
		var item := Item.new()
		item.weight = i
		item.tags.append(i)
		mutex.lock()
		queue.append(item)
		mutex.unlock()
		ready.post()
	return consumer.wait_to_finish()


func consume(size: int) -> int:
	var sum := 0
	for i in size:
		ready.wait()
		mutex.lock()
		var item: Item = queue.pop_back()
		mutex.unlock()
		sum += item.weight + item.tags.size()
	return sum


func time_group(size: int) -> int:
	slots.resize(size)
	WorkerThreadPool.wait_for_group_task_completion(WorkerThreadPool.add_group_task(fill, size))
	return slots[-1]


func fill(index: int) -> void:
	var sum := 0
	for i in 10:
		sum += i * index
	slots[index] = sum


func time_tasks(size: int) -> int:
	total = 0
	var ids := []
	for i in size / 4:
		ids.append(WorkerThreadPool.add_task(count.bind(2)))
	for id in ids:
		WorkerThreadPool.wait_for_task_completion(id)
	return total


# Many short threads, tasks and objects, of which few are alive at once.
func churn(rounds: String) -> void:
	for turn in int(rounds):
		time_counter(2)
		time_queue(10)
		time_group(20)
		time_tasks(20)
		WorkerThreadPool.wait_for_task_completion(WorkerThreadPool.add_task(ready.post))
		ready.wait()
