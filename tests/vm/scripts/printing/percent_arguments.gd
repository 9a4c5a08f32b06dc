func test():
	print("%s and %s" % [1.0, "a"])  # out: 1.0 and a
	print("%s" % [[1, "a"]])  # out: [1, "a"]
	print("%s" % {"k": null})  # out: { "k": <null> }
	print("%s" % PackedInt32Array([1, 2]))  # out: [1, 2]
