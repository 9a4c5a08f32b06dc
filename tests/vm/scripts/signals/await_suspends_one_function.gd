signal go

func waiter():
	print("waiting")
	await go
	print("resumed")

func test():
	waiter()  # out: waiting
	print("caller goes on")  # out: caller goes on
	go.emit()  # out: resumed
	print("after emit")  # out: after emit
