"""A file of options for `train --config`, such as the `best.toml` that tuning writes."""

from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any

from gumption.core.errors import InputError
from gumption.core.settings import read_toml, validated, write_toml
from gumption.rl.goal import Budget


@dataclass(frozen=True)
class Config:
    env: str | None = None
    algo: str | None = None
    seed: int = 0
    steps: int | None = None
    seconds: float | None = None
    until: float | None = None
    episodes: int | None = None
    env_args: dict[str, Any] = field(default_factory=dict)
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def budget(self) -> Budget:
        return Budget(self.steps, self.seconds, self.until, self.episodes)

    def own_environment(self) -> str | None:
        if self.env and ":" in self.env:
            raise InputError(
                f"The file names {self.env!r}, and a file may not import a module. "
                "If you trust it, name it yourself: gumption train ENV --config FILE."
            )
        return self.env

    def arguments_for(self, env: object) -> dict[str, Any]:
        """Another environment would not know this one's arguments."""
        if self.env not in (None, env):
            return {}
        return {key: None if value == "none" else value for key, value in self.env_args.items()}


def read_config(file: str | Path) -> Config:
    """Any key that is not an option is a setting, whether or not it is under [settings]."""
    content = {key.lower().replace("-", "_"): value for key, value in read_toml(file).items()}
    options = {each.name: content.pop(each.name) for each in fields(Config) if each.name in content}
    config = validated(Config, options, str(file))
    config.settings.update(content)
    return config


def write_config(file: Path, config: Config, comment: str) -> None:
    write_toml(file, {name: value for name, value in vars(config).items() if value}, comment)
