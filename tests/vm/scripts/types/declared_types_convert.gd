var member: int

func takes(n: int, ratio: float = 1):
	prints(n, ratio)

func gives(value) -> int:
	return value

func test():
	var inexact = 2.9
	var local: int = inexact
	member = inexact
	prints(local, member)  # out: 2 2
	local *= 1.9
	print(local)  # out: 3
	takes(inexact)  # out: 2 1.0
	print(gives(inexact))  # out: 2
	for n: float in [1]:
		print(n)  # out: 1.0
