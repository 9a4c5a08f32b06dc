func test():
	print(["a\n\"b\"", &"name", ^"a/b", null])  # out: ["a\n\"b\"", &"name", ^"a/b", <null>]
	prints({"k": 1}, {}, [])  # out: { "k": 1 } {  } []
	print(PackedStringArray(["a"]))  # out: ["a"]
