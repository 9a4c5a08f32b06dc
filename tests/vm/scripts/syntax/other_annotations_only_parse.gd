@tool
@export_group("Movement")
@export_range(0, 10) var speed := 3
@export var title: String = "x"

@rpc("any_peer")
func test():
	@warning_ignore("integer_division")
	print(speed / 2, title)  # out: 1x
