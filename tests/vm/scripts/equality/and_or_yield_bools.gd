func loud(value):
	print("evaluated")
	return value

func test():
	prints(0 or "text", 2 and 3, null or 0)  # out: true true false
	prints(1 or loud(1), 0 and loud(1))  # out: true false
