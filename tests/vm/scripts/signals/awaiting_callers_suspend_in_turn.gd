signal go(value)

func inner():
	return await go + 1

func outer():
	print(await inner() * 10)

func test():
	outer()
	print("suspended")  # out: suspended
	go.emit(1)  # out: 20
