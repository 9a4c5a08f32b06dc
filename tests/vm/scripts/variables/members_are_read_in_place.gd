# A plain member is read when its operator or call runs, after the other operands.
var count := 0


func bump() -> int:
	count += 1
	return 0


func test():
	print(count + bump())  # out: 1
	count += bump()
	print(count)  # out: 2
