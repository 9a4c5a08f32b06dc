const TOTAL = Later.SIZE + Kind.LAST

class Early extends Later:
	pass

class Later:
	const SIZE = UNIT * 2

enum Kind {FIRST = UNIT, LAST}
const UNIT = 10

func test():
	prints(TOTAL, Early.SIZE)  # out: 31 20
