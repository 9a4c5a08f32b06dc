# `as` takes everything on its left, and operators may follow it.
func test():
	var n = 2.5
	print(n + n as int)  # out: 5
	print(n if true else 0.5 as int)  # out: 2
	print(n as int + 1)  # out: 3
