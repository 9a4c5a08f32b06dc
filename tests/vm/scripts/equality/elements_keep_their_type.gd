func test():
	prints(1 in [1.0], 1 in [true], [1] == [1.0])  # out: false false false
	prints([true, 1.0, 1].find(1), {"a": 1} == {"a": 1.0})  # out: 2 false
	prints([[1]] == [[1]], {1: 2, 3: 4} == {3: 4, 1: 2})  # out: true true
