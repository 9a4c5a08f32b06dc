static var shared = 1
var own = 1

func test():
	var read = func(): return [own, shared]
	own = 2
	shared = 3
	print(read.call())  # out: [2, 3]
