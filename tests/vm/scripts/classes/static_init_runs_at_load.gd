static var table = [1]

static func _static_init():
	table.append(2)
	print("loaded")  # out: loaded

func test():
	print(table)  # out: [1, 2]
