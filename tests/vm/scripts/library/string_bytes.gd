func test():
	var bytes := "é".to_utf8_buffer()
	prints(bytes, bytes.hex_encode(), bytes.get_string_from_utf8())  # out: [195, 169] c3a9 é
	print("".md5_text())  # out: d41d8cd98f00b204e9800998ecf8427e
	prints("a".hash(), hash("a"), hash(&"a"))  # out: 177670 177670 177670
