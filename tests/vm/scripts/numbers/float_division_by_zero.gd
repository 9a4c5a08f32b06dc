func test():
	var zero := 0.0
	prints(1 / zero, -1 / zero, zero / zero)  # out: inf -inf nan
