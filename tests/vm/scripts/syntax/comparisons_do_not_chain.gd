# The second comparison gets the bool that the first gave.
func between(low, value, high):
	return low < value < high  # script_error: Invalid operands 'bool' and 'int'

func test():
	print(1 < 2 == true)  # out: true
	between(1, 2, 3)
