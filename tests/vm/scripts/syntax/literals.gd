func test():
	prints(0xff, 0b101, 1_000, 1e3, .5)  # out: 255 5 1000 1000.0 0.5
	print('a"b', "\u00e9", r"\n")  # out: a"bé\n
	print("""two
lines""")
	# out: two
	# out: lines
