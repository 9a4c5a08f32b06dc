func test():
	var bytes := PackedInt32Array([1, -2]).to_byte_array()
	prints(bytes.hex_encode(), bytes.decode_s32(4), bytes.decode_u16(4))  # out: 01000000feffffff -2 65534
	bytes.encode_float(0, 1.5)
	print(bytes.slice(0, 4).to_float32_array())  # out: [1.5]
	bytes.encode_u16(7, 1)  # error: out of bounds
