func test():
	var one := 1
	var largest := 9223372036854775807
	print(one << 63)  # out: -9223372036854775808
	print(largest + one)  # out: -9223372036854775808
	print(-largest - 2)  # out: 9223372036854775807
	print(largest * 2)  # out: -2
	largest += 1
	print(-largest)  # out: -9223372036854775808
