import pytest

from gumption import racing

OVAL = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE params SYSTEM "params.dtd" [
<!ENTITY default-surfaces SYSTEM "secret.xml">
]>
<params name="Oval">
  <section name="Surfaces">&default-surfaces;
    <section name="tar"><attnum name="friction" val="1.1"/></section>
    <section name="lawn"><attnum name="friction" val="0.6"/></section>
  </section>
  <section name="Main Track">
    <attnum name="width" val="12"/><attstr name="surface" val="tar"/>
    <section name="Left Side"><attnum name="width" val="3"/>
      <attstr name="surface" val="lawn"/></section>
    <section name="Track Segments">
      <section name="a"><attstr name="type" val="str"/><attnum name="lg" unit="m" val="200"/>
        <attnum name="z end" val="4"/></section>
      <section name="b"><attstr name="type" val="lft"/><attnum name="radius" val="50"/>
        <attnum name="arc" unit="deg" val="180"/></section>
      <section name="c"><attstr name="type" val="str"/><attnum name="lg" unit="km" val="0.2"/>
        <attnum name="z end" val="0"/></section>
      <section name="d"><attstr name="type" val="lft"/><attnum name="radius" val="50"/>
        <attnum name="arc" unit="deg" val="180"/></section>
    </section>
  </section>
</params>
"""


@pytest.fixture
def oval_xml():
    return OVAL


@pytest.fixture(scope="session")
def recorded(tmp_path_factory, _own_cache_and_no_screen):
    return racing.record("meadow", driver="scripted", out=tmp_path_factory.mktemp("record"))


@pytest.fixture(scope="session")
def cloned(recorded, tmp_path_factory):
    return racing.clone(recorded.run, out=tmp_path_factory.mktemp("clone"))
