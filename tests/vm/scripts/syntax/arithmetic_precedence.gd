# From loosest to tightest: | ^ & shifts + * sign ~ **.
func test():
	var two := 2
	print(1 | 3 ^ 1)  # out: 3
	print(1 ^ 3 & two)  # out: 3
	print(6 & 1 << two)  # out: 4
	print(1 << 1 + two)  # out: 8
	print(1 + 3 * two)  # out: 7
	print(-~two)  # out: 3
	print(~two ** 2)  # out: -5
