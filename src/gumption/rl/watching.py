"""`gumption watch`: see a stored agent play, in a window or as a GIF."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gumption.core.errors import InputError
from gumption.core.files import write_whole
from gumption.core.settings import check_at_least
from gumption.core.statistics import readable
from gumption.rl import animation
from gumption.rl.agent import Agent
from gumption.rl.envs import Envs
from gumption.rl.episodes import Episode, play_together
from gumption.rl.seeds import EpisodeSeeds, Purpose
from gumption.rl.sources import EnvSource
from gumption.rl.stored import reopen
from gumption.rl.task import Task

_GIF_FRAMES, _GIF_WIDTH = 500, 800
_WINDOW_EPISODES = 3


@dataclass(frozen=True)
class Viewing:
    returns: tuple[float, ...]
    gif: Path | None

    def to_json(self) -> dict[str, Any]:
        return {"returns": self.returns, "gif": self.gif and str(self.gif)}

    def __str__(self) -> str:
        returns = f"Returns: {', '.join(map(readable, self.returns)) or 'no episode finished'}."
        return f"{returns} Wrote {self.gif}." if self.gif else returns


class _WindowClosedError(Exception):
    """Unwinds the episode that is being played."""


def watch(
    run: str | Path,
    gif: str | Path | None = None,
    *,
    episodes: int | None = None,
    seed: int = 0,
    env: EnvSource | None = None,
    env_args: Mapping[str, Any] | None = None,
) -> Viewing:
    """Show `episodes` (three by default) in a window, or write one to the file `gif`."""
    check_at_least(episodes=(episodes, 1), seed=(seed, 0))
    if gif is not None and (Path(gif).suffix.lower() != ".gif" or episodes not in (None, 1)):
        raise InputError("--gif writes one episode, to a file whose name ends in .gif.")
    agent, task, _ = reopen(run, env, env_args)
    if not task.can_draw:
        raise InputError(f"{task.name} cannot draw itself: its render_modes lack 'rgb_array'.")
    seeds = EpisodeSeeds(seed, Purpose.SCORING).take(episodes or _WINDOW_EPISODES)
    if gif is None:
        shown = _show(task, agent, seeds)
        return Viewing(tuple(episode.total_reward for episode in shown), None)
    [rehearsal] = play_together(task, agent.policy, seeds[:1])
    content, played = animation.record(task, agent, rehearsal, _GIF_FRAMES, _GIF_WIDTH)
    write_whole(Path(gif), content)
    return Viewing((played.total_reward,), Path(gif))


def _show(task: Task, agent: Agent, seeds: Sequence[int]) -> list[Episode]:
    animation.quieten_pygame()
    import pygame

    clock = pygame.time.Clock()

    def draw(env: Envs, _: int) -> None:
        frame = animation.picture(env)
        # Closing an environment shuts pygame down.
        window = animation.window(frame.size, task.name, "Use --gif FILE.")
        window.blit(pygame.image.frombytes(frame.tobytes(), frame.size, "RGB"))
        pygame.display.flip()
        for event in pygame.event.get():
            if event.type == pygame.QUIT or getattr(event, "key", None) == pygame.K_ESCAPE:
                raise _WindowClosedError
        clock.tick(animation.frame_rate(task))

    shown = []
    try:
        with suppress(_WindowClosedError, KeyboardInterrupt):
            for seed in seeds:
                shown += play_together(task, agent.policy, [seed], draw)
    finally:
        pygame.display.quit()
    return shown
