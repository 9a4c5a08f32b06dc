signal fired

func once():
	print("once")

func test():
	fired.connect(func(): print(fired.is_connected(once)))
	fired.connect(once, CONNECT_ONE_SHOT)
	fired.emit()
	# out: false
	# out: once
	fired.emit()  # out: false
