signal none
signal one(a)
signal two(a, b)

func listen():
	print(await none)
	print(await one)
	print(await two)

func test():
	listen()
	none.emit()  # out: <null>
	one.emit(1)  # out: 1
	two.emit(1, 2)  # out: [1, 2]
