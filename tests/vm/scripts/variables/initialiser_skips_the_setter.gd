var level := 3:
	set(value):
		print("set")
		level = value

func test():
	print(level)  # out: 3
