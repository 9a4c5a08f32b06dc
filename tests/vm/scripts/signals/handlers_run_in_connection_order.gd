signal hit(damage)

func report(damage, tag):
	prints(tag, damage)

func test():
	hit.connect(func(damage): report(damage, "first"))
	connect("hit", report.bind("second"))
	hit.emit(1)
	# out: first 1
	# out: second 1
	emit_signal("hit", 2)
	# out: first 2
	# out: second 2
