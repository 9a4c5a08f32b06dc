extends SceneTree

const PASSES = 20000


func empty() -> void:
	pass


func _init() -> void:
	print("start")
	for i in PASSES:
		pass
	print("loop")
	print("start")
	for i in PASSES:
		empty()
	print("call")
	print("start")
	for i in PASSES:
		Live.begin("a")
		Live.end()
	print("section")
