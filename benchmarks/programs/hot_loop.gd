# A hot function with a line that never runs. It prints the microseconds that the loop took.

func step(n):
	if n < 0:
		return 0  # never
	return n % 7

func run(rounds: int):
	var began := Time.get_ticks_usec()
	var total = 0
	for i in rounds:
		total += step(i)
	print(Time.get_ticks_usec() - began)
