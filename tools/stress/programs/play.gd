class_name Play
extends Node


class Bus:
	signal done(value)


var passes := 0
var total := 0
var scratch := 0
var slots := []
var counting := Mutex.new()
var lock := Mutex.new()
var posted := Semaphore.new()


func play(kind: int):
	if kind % 2:
		return await births(kind)
	return locks(kind)


func mark(token):
	return token  #@mark


func note(token):
	counting.lock()
	passes += 1
	counting.unlock()
	return mark(token)


func locks(kind: int) -> int:
	total = kind
	var workers := []
	for id in 4:
		workers.append(Thread.new())
		workers[id].start(work.bind(id))
	for worker in workers:
		worker.wait_to_finish()
	return total


func work(id: int) -> void:
	for i in 3:
		lock.lock()
		var seen := total
		if i % 2:
			seen += note(id * 100 + i)
		total = seen + 1
		lock.unlock()
		if not i % 2:
			note(i)


func births(kind: int) -> Array:
	slots = []
	slots.resize(10)
	for wave in 2:
		var bus := Bus.new()
		listen(bus, wave * 5)
		var group := WorkerThreadPool.add_group_task(fill.bind(wave * 5 + 1), 3)
		var helper := Thread.new()
		helper.start(help.bind(bus, wave * 5 + 4, kind))
		posted.wait()
		WorkerThreadPool.wait_for_group_task_completion(group)
		helper.wait_to_finish()
		if wave:
			await get_tree().process_frame
	return slots


func listen(bus: Bus, slot: int) -> void:
	var value = await bus.done
	slots[slot] = note(slot) + value


func fill(index: int, base: int) -> void:
	slots[base + index] = note(base + index)


func help(bus: Bus, slot: int, kind: int) -> void:
	bus.done.emit(1000 * kind)
	posted.post()
	slots[slot] = note(slot)


## For a host's thread, whose stack then has both languages twice.
func relay(host_function: Callable, token: int) -> int:
	return note(token) + host_function.call(token)


# Only clients call the rest.


func spin() -> void:
	while true:
		pass


func linger() -> int:
	lock.lock()
	OS.delay_msec(2)
	lock.unlock()
	return 1
