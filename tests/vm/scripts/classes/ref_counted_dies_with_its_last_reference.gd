class Noisy:
	var label

	func _init(text):
		label = text

	func _notification(what):
		if what == NOTIFICATION_PREDELETE:
			prints(label, "dies; self is null:", self == null)

func test():
	if true:
		var _scoped = Noisy.new("scoped")
	# out: scoped dies; self is null: true
	print("after the block")  # out: after the block
	var first = Noisy.new("shared")
	var holder = [first]
	first = null
	print("still held")  # out: still held
	holder.clear()
	# out: shared dies; self is null: true
	print("done")  # out: done
