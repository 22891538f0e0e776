import runpy
from dataclasses import fields
from pathlib import Path

import pytest

from gumption.rl.algorithms import MODULES, import_algorithm
from gumption.rl.tabular.settings import LearnerSettings, PlannerSettings
from gumption.rl.task import open_task

from toys import Aim

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize("script", sorted(ROOT.glob("examples/*.py")), ids=lambda path: path.stem)
def test_each_example_solves_its_task(script, capsys):
    runpy.run_path(str(script), run_name="__main__")
    assert "Solved." in capsys.readouterr().out


def test_the_agent_that_proves_each_step_never_dies_and_misses_nothing_that_a_map_would_find():
    example = runpy.run_path(str(ROOT / "examples/wumpus_world.py"))
    for cave in range(1000, 1060):
        endings = [
            example["explore"](example[kind](), cave)[1] for kind in ("Logical", "GoalBased")
        ]
        assert endings in (["rich", "rich"], ["rich", "left"], ["left", "left"])


@pytest.mark.parametrize("algo", MODULES)
def test_every_setting_is_in_the_manual(algo):
    manual = (ROOT / "docs/settings.md").read_text(encoding="utf-8")
    settings = import_algorithm(algo).defaults(algo, open_task(Aim).codec.layout)
    assert [field.name for field in fields(settings) if f"`{field.name}`" not in manual] == []


def test_every_tabular_setting_is_in_the_manual():
    manual = (ROOT / "docs/tabular.md").read_text(encoding="utf-8")
    names = [field.name for kind in (LearnerSettings, PlannerSettings) for field in fields(kind)]
    assert [name for name in names if f"`{name}`" not in manual] == []
