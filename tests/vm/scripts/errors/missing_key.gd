func test():
	var table = {"a": 1}
	print(table.get("b"))  # out: <null>
	print(table["b"])  # script_error: Invalid access to property or key 'b'
