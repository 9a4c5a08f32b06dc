func walk(iterable):
	var seen = []
	for item in iterable:
		seen.append(item)
	return seen

func test():
	prints(walk(3), walk(2.5), walk(-1))  # out: [0, 1, 2] [0.0, 1.0, 2.0] []
	prints(walk("ab"), walk({"k": 1, 2.5: 2}))  # out: ["a", "b"] ["k", 2.5]
	print(walk(PackedByteArray([7])))  # out: [7]
