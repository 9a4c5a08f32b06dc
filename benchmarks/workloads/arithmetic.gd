var state := 0
var score := 0


func time_collatz() -> int:
	var steps := 0
	for start in range(1, 1000):
		var n: int = start
		while n != 1:
			if n % 2 == 0:
				n /= 2
			else:
				n = 3 * n + 1
			steps += 1
	return steps


func time_mandelbrot() -> int:
	var passes := 0
	for row in range(40):
		for column in range(50):
			var cx: float = column / 20.0 - 2.0
			var cy: float = row / 20.0 - 1.0
			var x := 0.0
			var y := 0.0
			var i := 0
			while i < 30 and x * x + y * y <= 4.0:
				var next_x := x * x - y * y + cx
				y = 2.0 * x * y + cy
				x = next_x
				i += 1
			passes += i
	return passes


func time_members() -> int:
	state = 1
	score = 0
	for i in range(30000):
		state = (state * 1103515245 + 12345) & 0x7FFFFFFF
		var roll := (state >> 16) % 100
		if roll < 30:
			score += roll
		else:
			score -= 1
	return score


func time_functions() -> int:
	var total := 0.0
	for i in range(20000):
		var t: float = i * 0.01
		total += sqrt(t) + abs(sin(t)) + min(t, 50.0)
	return int(total)
