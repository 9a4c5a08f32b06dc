func test():
	for value in [1, 1.0, true]:
		match value:
			1:
				print("int")
			1.0:
				print("float")
			_:
				print("other")
	# out: int
	# out: float
	# out: other
