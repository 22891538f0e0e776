"""Episodes as GIFs, and a window to show them in."""

import io
import math
import os
import sys
from collections.abc import Sequence
from typing import Any

from gumption.core.errors import InputError
from gumption.rl.agent import Agent
from gumption.rl.envs import EnvironmentFault, Envs
from gumption.rl.episodes import Episode, play_together
from gumption.rl.task import Task

_MOST_FRAMES_A_SECOND = 25


def quieten_pygame() -> None:
    """Environments that draw start all of pygame, which greets the user and probes for devices."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        os.environ.setdefault("SDL_VIDEODRIVER", "offscreen")  # Or Wayland prints an error.


def window(size: tuple[int, int], title: str, otherwise: str) -> Any:
    """pygame's one window, opened if need be. `otherwise` is the advice where there can be none."""
    quieten_pygame()
    import pygame

    try:
        pygame.display.init()
        if pygame.display.get_driver() == "offscreen":
            raise InputError(f"There is no screen to open a window on. {otherwise}")
        pygame.display.set_caption(f"Gumption: {title}")
        return pygame.display.get_surface() or pygame.display.set_mode(size)
    except pygame.error as error:
        raise InputError(f"Could not open a window ({error}). {otherwise}") from error


def frame_rate(task: Task) -> float:
    return float(task.metadata.get("render_fps") or 30)


def picture(env: Envs) -> Any:
    """The environment's current frame, as a Pillow image."""
    from PIL import Image

    frame = env.render()
    try:
        return Image.fromarray(frame.astype("uint8", copy=False)).convert("RGB")
    except (AttributeError, TypeError, ValueError) as error:
        raise EnvironmentFault(f"render() must return an RGB array, not {frame!r:.60}.") from error


def record(
    task: Task, agent: Agent, episode: Episode, most_frames: int, most_width: int
) -> tuple[bytes, Episode]:
    """Play `episode` again, drawing few enough frames. A long episode is sped up."""
    from PIL import Image

    quieten_pygame()
    rate = frame_rate(task)
    stride = max(math.ceil(episode.length / most_frames), math.ceil(rate / _MOST_FRAMES_A_SECOND))
    frames: list[Image.Image] = []

    def draw(env: Envs, step: int) -> None:
        # Counted from the end, so that the outcome is in the picture.
        if step == 1 or ((episode.length - step) % stride == 0 and len(frames) <= most_frames):
            frame = picture(env)
            frame = frame.reduce(math.ceil(frame.width / most_width))
            frames.append(frame.quantize(64, Image.Quantize.FASTOCTREE))

    [played] = play_together(task, agent.policy, [episode.seed], draw)
    milliseconds = 1000 * min(stride / rate, max(0.1, 1 / rate))
    return as_gif(frames, milliseconds), played


def as_gif(frames: Sequence[Any], milliseconds: float) -> bytes:
    """It rests on the last frame for a second, and then repeats."""
    gif = io.BytesIO()
    frames[0].save(
        gif,
        "GIF",
        save_all=True,
        append_images=frames[1:],
        duration=[milliseconds] * (len(frames) - 1) + [1000],
        loop=0,
        optimize=False,
    )
    return gif.getvalue()
