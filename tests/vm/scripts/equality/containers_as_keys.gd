func test():
	var table = {[1, 2]: "array", {"a": 1}: "dictionary"}
	prints(table[[1, 2]], table[{"a": 1}], table.has([1.0, 2]))  # out: array dictionary false
