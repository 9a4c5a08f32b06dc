# The depth limit holds on every thread.
func test():
	var thread := Thread.new()
	thread.start(dive)
	thread.wait_to_finish()
	print("survived")  # out: survived

func dive():
	dive()  # script_error: Stack overflow
