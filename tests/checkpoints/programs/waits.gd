extends Node
var gate := Semaphore.new()
var mutex := Mutex.new()
var threads: Array[Thread] = []
var group: int

func start(function: Callable) -> Thread:
	threads.append(Thread.new())
	threads[-1].start(function)
	return threads[-1]

func hold():
	mutex.lock()
	mutex.lock()
	gate.wait()
	mutex.unlock()
	OS.delay_usec(20_000)
	mutex.unlock()
	return "held"

func contend():
	OS.delay_msec(5)
	mutex.lock()
	print("got it at ", Time.get_ticks_msec())
	mutex.unlock()

func join(other: Thread):
	print("joined: ", other.wait_to_finish())

func nap(index: int):
	OS.delay_msec(15 * (index % 4 + 1))
	print("element ", index, " on ", OS.get_thread_caller_id())

func nest():
	var inner := WorkerThreadPool.add_task(nap.bind(3))
	print("inner: ", WorkerThreadPool.wait_for_task_completion(inner))

func wait_for_pool():
	var task := WorkerThreadPool.add_task(nest)
	print("task: ", WorkerThreadPool.wait_for_task_completion(task))
	WorkerThreadPool.wait_for_group_task_completion(group)
	print("group done")

func _ready():
	group = WorkerThreadPool.add_group_task(nap, 20)
	var holder := Thread.new()
	holder.start(hold)
	start(contend)
	start(join.bind(holder))
	start(join.bind(holder))
	start(wait_for_pool)

func _process(_delta):
	match Engine.get_process_frames():
		4: gate.post()
		8: WorkerThreadPool.add_group_task(nap, 12, 2)
		14:
			for thread in threads:
				thread.wait_to_finish()
			get_tree().quit()
