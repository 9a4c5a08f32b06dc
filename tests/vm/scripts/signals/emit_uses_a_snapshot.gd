signal fired

func first():
	print("first")
	if fired.is_connected(second):
		fired.disconnect(second)
		fired.connect(third)

func second():
	print("second")

func third():
	print("third")

func test():
	fired.connect(first)
	fired.connect(second)
	fired.emit()
	# out: first
	# out: second
	fired.emit()
	# out: first
	# out: third
