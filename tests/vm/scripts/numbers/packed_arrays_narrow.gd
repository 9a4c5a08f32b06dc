func test():
	var bytes := PackedByteArray([-1, 256])
	bytes.append(257)
	bytes[1] = -2
	print(bytes)  # out: [255, 254, 1]
	print(PackedInt32Array([1 << 31]))  # out: [-2147483648]
	print(PackedFloat32Array([0.1]))  # out: [0.10000000149012]
