extends Node
## Each "play" on stdin starts rounds of the script named by the argument, and the next line ends them.

const KINDS_OF_ROUND := 6


func _ready() -> void:
	var game: Node = load(OS.get_cmdline_user_args()[0]).new()
	add_child(game)
	EngineDebugger.register_message_capture("stress", echo)
	Live.set_command("double [number]", func(number): return number + number)
	Live.set_taker("game", func(): Live.write("passes", game.passes))
	var kind := 0
	print("rest")
	while OS.read_string_from_stdin().begins_with("play"):
		var typist := Thread.new()
		typist.start(func(): OS.read_string_from_stdin())
		while typist.is_alive():
			var before: int = game.passes
			Live.begin("round")
			Live.say("a round begins")
			Live.end()
			var result = await game.play(kind)
			print("round ", game.passes - before, " ", kind, " ", result)
			Live.emit("stress/round", kind)
			kind = (kind + 1) % KINDS_OF_ROUND
			await get_tree().process_frame
		typist.wait_to_finish()
		print("rest")
	get_tree().quit()


func echo(_name: String, data: Array) -> bool:
	EngineDebugger.send_message("stress:echoed", data)
	return true
