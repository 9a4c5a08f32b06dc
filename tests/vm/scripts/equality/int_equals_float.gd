func test():
	var one = 1
	prints(one == 1.0, one != 1.0, one < 1.5)  # out: true false true
