# Each thread has an id of its own, and main's is known to all.
func test():
	print(OS.get_thread_caller_id() == OS.get_main_thread_id())  # out: true
	var thread := Thread.new()
	thread.start(func(): return [OS.get_thread_caller_id(), Thread.is_main_thread()])
	var id := thread.get_id()
	var seen = thread.wait_to_finish()
	prints(str(seen[0]) == id, seen[0] == OS.get_main_thread_id(), seen[1])  # out: true false false
