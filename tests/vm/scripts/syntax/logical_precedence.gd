# From loosest to tightest: ternary, or, and, not, in, comparisons, |.
func test():
	print(1 if false or true else 2)  # out: 1
	print(true or true and false)  # out: true
	print(not false and false)  # out: false
	print(not 1 in [2])  # out: true
	print(1 < 2 in [true])  # out: true
	print(3 == 1 | 2)  # out: true
	print(1 not in [1])  # out: false
