# A comma or a closing bracket ends a lambda's block.
func apply(function, value):
	return function.call(value)

func test():
	var doubled = apply(func(n):
		var twice = n * 2
		return twice, 4)
	print(doubled)  # out: 8
	var signs = [-1, 1].map(func(n):
		if n < 0:
			return "minus"
		return "plus")
	print(signs)  # out: ["minus", "plus"]
