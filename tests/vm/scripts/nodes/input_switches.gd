# No input ever comes, but a state machine may still switch it on and off.
extends Node

func _ready():
	set_process_unhandled_input(true)
	prints(is_processing_unhandled_input(), is_processing_input())  # out: true false
