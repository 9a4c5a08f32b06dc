const LIMIT = 9

func describe(value):
	match value:
		0, LIMIT:
			return "edge"
		[]:
			return "empty"
		[var first, ..] when first is String:
			return "starts with " + first
		[_, [var inner]]:
			return "holds %s" % inner
		{"kind": "door", "open": var open}:
			return "open" if open else "shut"
		{"kind", ..}:
			return "thing"
		var other:
			return "just %s" % [other]

func test():
	print(describe(9))  # out: edge
	print(describe([]))  # out: empty
	print(describe(["a", 2]))  # out: starts with a
	print(describe([1, [2]]))  # out: holds 2
	print(describe({"kind": "door", "open": false}))  # out: shut
	print(describe({"kind": "door", "open": false, "key": 1}))  # out: thing
	print(describe([1]))  # out: just [1]
