## A stand-in for Godot's FastNoiseLite. ITS VALUES ARE NOT GODOT'S.
##
## It gives smooth noise from -1 to 1 that depends only on the settings and the position, so a map
## generator runs and repeats itself, but makes another map than it does in Godot. Every noise type
## is value noise with a seed of its own. The cellular and domain warp settings have no effect.
class_name FastNoiseLite
extends Resource

enum NoiseType {
	TYPE_SIMPLEX, TYPE_SIMPLEX_SMOOTH, TYPE_CELLULAR, TYPE_PERLIN, TYPE_VALUE_CUBIC, TYPE_VALUE,
}
enum FractalType { FRACTAL_NONE, FRACTAL_FBM, FRACTAL_RIDGED, FRACTAL_PING_PONG }

# An engine class offers the values of its enums directly; a script's named enums do not.
enum { TYPE_SIMPLEX, TYPE_SIMPLEX_SMOOTH, TYPE_CELLULAR, TYPE_PERLIN, TYPE_VALUE_CUBIC, TYPE_VALUE }
enum { FRACTAL_NONE, FRACTAL_FBM, FRACTAL_RIDGED, FRACTAL_PING_PONG }
enum { DISTANCE_EUCLIDEAN, DISTANCE_EUCLIDEAN_SQUARED, DISTANCE_MANHATTAN, DISTANCE_HYBRID }
enum {
	RETURN_CELL_VALUE, RETURN_DISTANCE, RETURN_DISTANCE2, RETURN_DISTANCE2_ADD,
	RETURN_DISTANCE2_SUB, RETURN_DISTANCE2_MUL, RETURN_DISTANCE2_DIV,
}
enum { DOMAIN_WARP_SIMPLEX, DOMAIN_WARP_SIMPLEX_REDUCED, DOMAIN_WARP_BASIC_GRID }
enum { DOMAIN_WARP_FRACTAL_NONE, DOMAIN_WARP_FRACTAL_PROGRESSIVE, DOMAIN_WARP_FRACTAL_INDEPENDENT }

const _X_STRIDE := 73856093
const _Y_STRIDE := 19349663
const _Z_STRIDE := 83492791

@export var seed := 0
@export var noise_type: int = TYPE_SIMPLEX_SMOOTH
@export var frequency := 0.01
@export var offset := Vector3.ZERO

@export var fractal_type: int = FRACTAL_FBM
@export var fractal_octaves := 5
@export var fractal_lacunarity := 2.0
@export var fractal_gain := 0.5
@export var fractal_weighted_strength := 0.0
@export var fractal_ping_pong_strength := 2.0

@export var cellular_distance_function: int = DISTANCE_EUCLIDEAN
@export var cellular_return_type: int = RETURN_DISTANCE
@export var cellular_jitter := 1.0

@export var domain_warp_enabled := false
@export var domain_warp_type: int = DOMAIN_WARP_SIMPLEX
@export var domain_warp_amplitude := 30.0
@export var domain_warp_frequency := 0.05
@export var domain_warp_fractal_type: int = DOMAIN_WARP_FRACTAL_PROGRESSIVE
@export var domain_warp_fractal_octaves := 5
@export var domain_warp_fractal_lacunarity := 6.0
@export var domain_warp_fractal_gain := 0.5


func get_noise_1d(x: float) -> float:
	return get_noise_3d(x, 0.0, 0.0)


func get_noise_2d(x: float, y: float) -> float:
	return get_noise_3d(x, y, 0.0)


func get_noise_2dv(v: Vector2) -> float:
	return get_noise_3d(v.x, v.y, 0.0)


func get_noise_3dv(v: Vector3) -> float:
	return get_noise_3d(v.x, v.y, v.z)


func get_noise_3d(x: float, y: float, z: float) -> float:
	x += offset.x
	y += offset.y
	z += offset.z
	var octaves := 1 if fractal_type == FRACTAL_NONE else maxi(fractal_octaves, 1)
	var salt := ((seed & 0xFFFFFFFF) * 8 + noise_type) * 7919
	var zoom := frequency
	var amplitude := 1.0
	var total := 0.0
	var most := 0.0
	for octave in octaves:
		var value := _sample(salt + octave * 104729, x * zoom, y * zoom, z * zoom)
		if fractal_type == FRACTAL_RIDGED:
			value = 1.0 - 2.0 * absf(value)
		elif fractal_type == FRACTAL_PING_PONG:
			value = pingpong((value + 1.0) * fractal_ping_pong_strength, 1.0) * 2.0 - 1.0
		total += value * amplitude
		most += absf(amplitude)
		amplitude *= fractal_gain * (1.0 + (value - 1.0) * 0.5 * fractal_weighted_strength)
		zoom *= fractal_lacunarity
	return total / most


func get_seed() -> int: return seed
func get_frequency() -> float: return frequency

func set_seed(value: int) -> void: seed = value
func set_noise_type(value: int) -> void: noise_type = value
func set_frequency(value: float) -> void: frequency = value
func set_offset(value: Vector3) -> void: offset = value
func set_fractal_type(value: int) -> void: fractal_type = value
func set_fractal_octaves(value: int) -> void: fractal_octaves = value
func set_fractal_lacunarity(value: float) -> void: fractal_lacunarity = value
func set_fractal_gain(value: float) -> void: fractal_gain = value
func set_fractal_weighted_strength(value: float) -> void: fractal_weighted_strength = value
func set_fractal_ping_pong_strength(value: float) -> void: fractal_ping_pong_strength = value
func set_cellular_distance_function(value: int) -> void: cellular_distance_function = value
func set_cellular_return_type(value: int) -> void: cellular_return_type = value
func set_cellular_jitter(value: float) -> void: cellular_jitter = value
func set_domain_warp_enabled(value: bool) -> void: domain_warp_enabled = value
func set_domain_warp_type(value: int) -> void: domain_warp_type = value
func set_domain_warp_amplitude(value: float) -> void: domain_warp_amplitude = value
func set_domain_warp_frequency(value: float) -> void: domain_warp_frequency = value
func set_domain_warp_fractal_type(value: int) -> void: domain_warp_fractal_type = value
func set_domain_warp_fractal_octaves(value: int) -> void: domain_warp_fractal_octaves = value
func set_domain_warp_fractal_lacunarity(value: float) -> void: domain_warp_fractal_lacunarity = value
func set_domain_warp_fractal_gain(value: float) -> void: domain_warp_fractal_gain = value


## Blends the corners of the lattice cell around a point. Flat noise needs only one face of it.
static func _sample(salt: int, x: float, y: float, z: float) -> float:
	var cell_x := floori(x)
	var cell_y := floori(y)
	var cell_z := floori(z)
	var key := salt + cell_x * _X_STRIDE + cell_y * _Y_STRIDE + cell_z * _Z_STRIDE
	var u := _fade(x - cell_x)
	var v := _fade(y - cell_y)
	var near := _face(key, u, v)
	if z == cell_z:
		return near
	return near + (_face(key + _Z_STRIDE, u, v) - near) * _fade(z - cell_z)


static func _face(key: int, u: float, v: float) -> float:
	var top := _corner(key) * (1.0 - u) + _corner(key + _X_STRIDE) * u
	key += _Y_STRIDE
	var bottom := _corner(key) * (1.0 - u) + _corner(key + _X_STRIDE) * u
	return top + (bottom - top) * v


static func _fade(t: float) -> float:
	return t * t * (3.0 - 2.0 * t)


## Hashes a lattice point to a height from -1 to 1.
static func _corner(key: int) -> float:
	key &= 0x7FFFFFFF
	key = ((key ^ (key >> 15)) * 0x2C1B3C6D) & 0x7FFFFFFF
	key = ((key ^ (key >> 13)) * 0x297A2D39) & 0x7FFFFFFF
	return (key >> 15) / 32767.5 - 1.0
