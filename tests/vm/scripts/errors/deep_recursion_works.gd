func depth(n: int) -> int:
	return 0 if n == 0 else 1 + depth(n - 1)

func test():
	print(depth(2000))  # out: 2000
