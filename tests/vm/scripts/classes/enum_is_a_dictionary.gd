enum State {IDLE, RUNNING = 5, DONE}
enum {LOOSE = 2}

func test():
	print(State)  # out: { "IDLE": 0, "RUNNING": 5, "DONE": 6 }
	prints(State.keys()[1], State.find_key(6), State["IDLE"], LOOSE)  # out: RUNNING DONE 0 2
