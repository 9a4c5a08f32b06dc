var level: int = 1

func twice(n):
	return n * 2

func test():
	set("level", 2.9)
	prints(get("level"), get("missing"), self["level"])  # out: 2 <null> 2
	prints(call("twice", 2), callv("twice", [3]), has_method("twice"))  # out: 4 6 true
