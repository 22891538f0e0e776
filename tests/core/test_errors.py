import tomllib
from pathlib import Path

import pytest

from gumption.core.errors import InputError, import_extra, unknown_name

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
EXTRAS = PROJECT["optional-dependencies"]


def test_a_slip_gets_the_nearest_name_whatever_its_case():
    assert "Did you mean gamma?" in str(unknown_name("setting", "GAMA", ["gamma", "tau"]))


def test_a_wild_guess_gets_the_whole_short_list():
    assert "Choose from dqn, sac." in str(unknown_name("algorithm", "xyz", ["sac", "dqn"]))


@pytest.mark.parametrize("extra", sorted(EXTRAS.keys() - {"test", "lint", "bench"}))
def test_a_missing_extra_names_both_ways_to_install_it(extra):
    [requirement] = EXTRAS[extra]
    with pytest.raises(InputError) as raised:
        import_extra("no_such_module", extra, "This")
    assert f'pip install ".[{extra}]"' in str(raised.value)
    assert f'pip install "{requirement.partition(">")[0]}"' in str(raised.value)
