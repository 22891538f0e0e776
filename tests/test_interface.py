"""The public names, as an editor or `help` sees them."""

import inspect

import pytest

import gumption

PACKAGES = ["fairness", "optimize", "racing", "rescue", "solve", "study", "vision"]


@pytest.mark.parametrize("name", ["", *PACKAGES])
def test_every_public_function_shows_its_signature(name):
    """It would not, if an annotation named what only the type checker imports."""
    package = getattr(gumption, name) if name else gumption
    members = [getattr(package, each) for each in package.__all__]
    signatures = [inspect.signature(each) for each in members if inspect.isfunction(each)]
    assert signatures
    assert all(each.return_annotation is not each.empty for each in signatures)
