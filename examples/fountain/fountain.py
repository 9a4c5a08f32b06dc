"""A pygame-ce game with GDScript mods. Click for a burst; press R to reload the mods.

python examples/fountain/fountain.py
scriptdbg debug examples/fountain/fountain.py
"""

import argparse
import sys
from dataclasses import dataclass
from pathlib import Path

import pygame

from scriptdbg import game
from scriptdbg_vm import BudgetExceeded, Color, ModError, Mods, Vector2

WIDTH, HEIGHT = 640, 400
GRAVITY = 400.0
MAX_DROPS = 500
WHITE = Color(1, 1, 1)


@dataclass(eq=False)
class Drop:
    position: Vector2
    velocity: Vector2
    color: Color = WHITE
    radius: float = 4.0

    def paint(self, color, radius):
        """A mod may pass anything. Converting it here makes a mistake the mod's error."""
        self.color, self.radius = Color(*color), float(radius)


class World:
    def __init__(self):
        self.gravity = GRAVITY
        self.children = []  # The debugger's scene follows this name.
        self.on_spawn = lambda drop: None

    def spawn(self, position, velocity):
        drop = Drop(Vector2(*position), Vector2(*velocity))
        self.children = [*self.children[1 - MAX_DROPS :], drop]
        self.on_spawn(drop)
        return drop

    def move(self, delta):
        for drop in self.children:
            (x, y), (across, down) = drop.position, drop.velocity
            drop.position = Vector2(x + across * delta, y + down * delta)
            drop.velocity = Vector2(across, down + self.gravity * delta)
        self.children = [drop for drop in self.children if drop.position.y < HEIGHT + 10]

    def draw(self, screen):
        screen.fill((16, 20, 36))
        for drop in self.children:
            color = [round(255 * min(max(channel, 0), 1)) for channel in drop.color]
            pygame.draw.circle(screen, color, drop.position, drop.radius)


def complain(error):
    print(error, file=sys.stderr)
    if isinstance(error, BudgetExceeded):
        error.mod.unload()


def attempt(action, *args):
    """A broken mod must not take the game with it."""
    try:
        action(*args)
    except ModError as error:
        print(error, file=sys.stderr)


def tell(mods, method, *args):
    for mod in mods:
        if mod.has_method(method):
            attempt(mod.call, method, *args)


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--frames", type=int, help="run this many frames, as fast as possible")
    parser.add_argument("--screenshot", metavar="PNG", help="save the last frame")
    options = parser.parse_args()

    pygame.display.init()
    pygame.display.set_caption("Fountain")
    screen, clock, world = pygame.display.set_mode((WIDTH, HEIGHT)), pygame.time.Clock(), World()

    def paint():
        world.draw(screen)
        pygame.display.flip()

    def keep_window_alive():
        pygame.event.pump()
        paint()

    game.set_idle(keep_window_alive)
    game.set_scene(world)
    game.set_profiler("drops", lambda _: game.send_message("drops:count", [len(world.children)]))

    api = {"world": world, "SCREEN": Vector2(WIDTH, HEIGHT)}
    with Mods(api, budget=200_000, on_error=complain) as mods:
        mods.expose(World, read=["gravity"], call=["spawn"])
        mods.expose(Drop, read=["position", "velocity"], call=["paint"])
        world.on_spawn = lambda drop: tell(mods, "on_drop", drop)
        for folder in sorted(Path(__file__).with_name("mods").iterdir()):
            attempt(mods.load, folder)

        frames = 0
        while frames != options.frames:
            for event in pygame.event.get():
                if event.type == pygame.QUIT:
                    options.frames = frames + 1
                elif event.type == pygame.MOUSEBUTTONDOWN:
                    tell(mods, "on_click", Vector2(*event.pos))
                elif event.type == pygame.KEYDOWN and event.key == pygame.K_r:
                    for mod in mods:
                        attempt(mod.reload)
            # After a stop in the debugger, the game goes on from where it was.
            delta = 1 / 60 if options.frames else min(clock.tick(60) / 1000, 0.1)
            mods.frame(delta)
            world.move(delta)
            paint()
            frames += 1
    if options.screenshot:
        pygame.image.save(screen, options.screenshot)


if __name__ == "__main__":
    main()
