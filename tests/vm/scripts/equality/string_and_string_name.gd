func test():
	prints("a" == &"a", {"a": 1}[&"a"], &"a" in ["a"], [&"a"].find("a"))  # out: true 1 true 0
	match &"a":
		"a":
			print("matched")  # out: matched
	print(["a"] == [&"a"])  # out: false
