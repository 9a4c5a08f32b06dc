# The worker takes a new buffer. The deferred call orders all that it did to the old one.
#
# options: --races
# finds: nothing
# exit: 0
extends Node

var builder := Thread.new()
var vertices := []

func _ready() -> void:
	builder.start(build_mesh)

func build_mesh() -> void:
	vertices.append_array([Vector2.ZERO, Vector2.RIGHT, Vector2.DOWN])
	show_mesh.call_deferred(vertices)
	vertices = []

func show_mesh(vertices_built: Array) -> void:
	var corners := vertices_built.size()
	builder.wait_to_finish()
	assert(corners == 3, "the mesh was cleared before it was shown")
