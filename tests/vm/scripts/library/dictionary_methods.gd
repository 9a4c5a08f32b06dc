func test():
	var table = {"b": 1}
	table.merge({"b": 9, "a": 2})
	prints(table.keys(), table.values(), table.size())  # out: ["b", "a"] [1, 2] 2
	print(table.merged({"b": 9}, true))  # out: { "b": 9, "a": 2 }
	prints(table.get("c", 0), table.get_or_add("c", 3), table.get_or_add("c", 4))  # out: 0 3 3
	prints(table.erase("b"), table.erase("b"), table.has_all(["a", "c"]))  # out: true false true
	table[0] = 0
	table.sort()
	print(table)  # out: { 0: 0, "a": 2, "c": 3 }
	table.clear()
	print(table.is_empty())  # out: true
