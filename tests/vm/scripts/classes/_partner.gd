const First = preload("cyclic_preloads.gd")
const GREETING = "hello " + First.NAME

func make() -> First:
	return First.new()
