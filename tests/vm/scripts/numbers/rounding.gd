func test():
	prints(round(0.5), round(1.5), round(2.5), round(-2.5))  # out: 1.0 2.0 3.0 -3.0
	prints(floor(-1.5), ceil(1.2), floor(3))  # out: -2.0 2.0 3
	prints(floori(-1.5), ceili(1.2), roundi(2.5))  # out: -2 2 3
