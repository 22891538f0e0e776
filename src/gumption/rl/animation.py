"""One episode as a GIF."""

import io
import math
import os
from typing import Any

from gumption.rl.agent import Agent
from gumption.rl.envs import EnvironmentFault, Envs
from gumption.rl.episodes import Episode, play_together
from gumption.rl.task import Task

_MOST_FRAMES_A_SECOND = 25


def quieten_pygame() -> None:
    """Environments that draw start all of pygame, which greets the user and probes for sound."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    os.environ.setdefault("SDL_AUDIODRIVER", "dummy")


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
    return gif.getvalue(), played
