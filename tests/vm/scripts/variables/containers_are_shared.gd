var member = 0

func change(array, table, packed, object):
	array.append(1)
	table.k = 1
	packed.append(1)
	object.member = 1

func test():
	var array = []
	var table = {}
	var packed = PackedInt32Array()
	change(array, table, packed, self)
	prints(array, table, packed, member)  # out: [1] { &"k": 1 } [1] 1
