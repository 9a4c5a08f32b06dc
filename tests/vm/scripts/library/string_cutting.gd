func test():
	var text := "abcdef"
	prints(text.substr(1, 2), text.left(-4), text.right(2), text.right(-4))  # out: bc ab ef ef
	prints(text.insert(1, "-"), text.erase(1, 4), text.replace("cd", ""))  # out: a-bcdef af abef
	print([" a\n".strip_edges(), "7".lpad(3, "0"), "ab".repeat(2)])  # out: ["a", "007", "abab"]
	print("a,,b,c".split(","), "a,,b,c".split(",", false, 1))  # out: ["a", "", "b", "c"]["a", "b,c"]
	print("a,b,c".rsplit(",", true, 1), "a,b".get_slice(",", 1))  # out: ["a,b", "c"]b
	print("-".join([1, "a"]))  # out: 1-a
