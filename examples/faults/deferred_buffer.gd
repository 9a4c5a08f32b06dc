# A worker hands its buffer to main in a deferred call, and then clears it for the next mesh.
# kind: unsafe publication
# options: --races
# finds: race
# names: vertices, build_mesh, show_mesh
# exit: 3
# explore: assert, or with --races race
extends Node

var builder := Thread.new()
var vertices := []

func _ready() -> void:
	builder.start(build_mesh)

func build_mesh() -> void:
	vertices.append_array([Vector2.ZERO, Vector2.RIGHT, Vector2.DOWN])
	show_mesh.call_deferred(vertices)
	vertices.clear()  # Reported.

func show_mesh(vertices_built: Array) -> void:
	var corners := vertices_built.size()  # Reported.
	builder.wait_to_finish()
	assert(corners == 3, "the mesh was cleared before it was shown")
