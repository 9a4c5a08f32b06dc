func show(a, b, c):
	prints(a, b, c)

func test():
	show.bind(2, 3).call(1)  # out: 1 2 3
	show.bind(3).bind(2).call(1)  # out: 1 2 3
	show.bind(3).callv([1, 2])  # out: 1 2 3
	show.unbind(1).call(1, 2, 3, 4)  # out: 1 2 3
