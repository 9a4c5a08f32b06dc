"""Each "play" on stdin starts rounds of the script named by the argument, and the next line ends
them."""

import importlib
import sys
import threading
from typing import Any

from scriptdbg import game as hooks
from scriptdbg import live

KINDS_OF_ROUND = 6


def echo(name: str, data: list[Any]) -> bool:
    hooks.send_message("stress:echoed", data)
    return True


def main() -> None:
    game = importlib.import_module(sys.argv[1].removesuffix(".py")).Play()
    hooks.set_scene(game, children=lambda node: (), name=lambda node: "game")
    hooks.set_capture("stress", echo)
    live.set_command("double [number]", lambda number: number + number)
    live.set_taker("game", lambda: live.write("passes", game.passes))
    kind = 0
    print("rest", flush=True)
    while sys.stdin.readline().startswith("play"):
        typist = threading.Thread(target=sys.stdin.readline)
        typist.start()
        while typist.is_alive():
            before = game.count()
            with live.section("round"):
                live.say("a round begins")
                result = game.play(kind)
            print(f"round {game.count() - before} {kind} {result}", flush=True)
            live.emit("stress/round", kind)
            kind = (kind + 1) % KINDS_OF_ROUND
            hooks.poll()
        print("rest", flush=True)


if __name__ == "__main__":
    main()
