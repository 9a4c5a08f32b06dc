func test():
	var text := "Hello, hello"
	prints(text.find("llo"), text.rfind("llo"), text.findn("HELLO", 1), text.find(""))  # out: 2 9 7 -1
	prints(text.count("l"), text.contains("o,"), "ell" in text)  # out: 4 true true
	prints(text.begins_with("He"), text.match("H*h?llo"), text.match("h*"))  # out: true true false
	prints("a10".naturalnocasecmp_to("A9"), "a10".casecmp_to("a9"))  # out: 1 -1
