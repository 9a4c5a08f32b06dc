func test():
	prints("move_local_x".capitalize(), "Node2D".to_snake_case())  # out: Move Local X node_2d
	prints("HTTPServer".to_snake_case(), "a_b".to_camel_case())  # out: http_server aB
	var path := "res://maps/cave.tar.gz"
	prints(path.get_base_dir(), path.get_file(), path.get_extension())  # out: res://maps cave.tar.gz gz
	prints("res://a/../b".simplify_path(), "a".path_join("b.gd").get_basename())  # out: res://b a/b
	print([&"Name".to_lower(), ^"/a/b:c".get_name(1), ^"a:b:c".get_subname_count()])  # out: ["name", &"b", 2]
