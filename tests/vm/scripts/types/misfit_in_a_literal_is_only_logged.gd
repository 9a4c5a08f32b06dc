# An item that a typed literal cannot hold leaves the default in its place, and the script goes on.
func test():
	var text = "two"
	var numbers: Array[int] = [1, text, 3]  # error: 'String'
	print(numbers)  # out: [1, 0, 3]
