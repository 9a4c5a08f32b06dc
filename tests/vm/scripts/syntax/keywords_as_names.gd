func test():
	var table = {"class": 1, "if": 2}
	print(table.class + table.if)  # out: 3
	var match = 1
	var when = 2
	var PI = 3
	print(match + when + PI)  # out: 6
