# A handler that cannot be called is logged, and the others still run.
signal hit(damage)


func test():
	hit.connect(func(): pass)
	hit.connect(func(damage): print(damage))
	hit.emit(3)  # error: Expected 0 argument(s), got 1
	# out: 3
