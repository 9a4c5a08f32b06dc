func test():
	var n = 7
	n += 3
	n -= 1
	n *= 4
	n /= 5
	n %= 4
	n **= 2
	print(n)  # out: 9
	n <<= 2
	n >>= 1
	n |= 1
	n &= 7
	n ^= 1
	print(n)  # out: 2
