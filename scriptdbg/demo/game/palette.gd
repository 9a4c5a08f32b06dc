class_name Palette
## The open sea is the clear colour, in project.godot.

const GRID := Color("ffffff12")
const RIPPLE := Color("4a8798")
const SHELF := Color("357a8b")
const SHALLOWS := Color("58a5a8")
const SAND := Color("eddfb7")
const GRASS := Color("a3c088")
const WOODS := Color("6c9c70")
const FOG := Color("21505f")
const MIST := Color("9cc5c9")
const FOAM := Color("f7f4ea")
const CORAL := Color("ea7359")
const GOLD := Color("ffd470")
const INK := Color("16343f")
