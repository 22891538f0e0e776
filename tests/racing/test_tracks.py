import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gumption import InputError, racing
from gumption.racing import car
from gumption.racing.torcs.installation import installed_tracks
from gumption.racing.tracks.ideal import at_the_limit
from gumption.racing.tracks.outlines import BUILT_IN
from gumption.racing.tracks.track import Piece, Track

TORCS_LENGTHS = {"g-track-1": 2057.56, "g-track-2": 3185.83, "e-track-4": 7041.68}
TORCS_LENGTHS |= {"aalborg": 2587.55, "forza": 5784.11, "alpine-1": 6355.64}


def read(text, encoding="utf-8"):
    Path("oval.xml").write_text(text, encoding=encoding)
    return racing.track("oval.xml")


def test_a_track_file_gives_its_shape_surface_and_walls(oval_xml):
    oval = read(oval_xml)
    assert (oval.length, oval.width) == (pytest.approx(400 + 100 * math.pi), 12)
    assert oval.locate(200 + 50 * math.pi)[0] == pytest.approx(200 + 100j, abs=0.01)
    assert oval.heights[oval.station(250)] == pytest.approx([4, 4])
    assert oval.surfaces[0, 0] == 1.1
    assert (oval.verge_frictions[0, 0], *oval.run_offs[0]) == (0.6, 3, 0)


def test_an_entity_is_never_read(oval_xml):
    Path("secret.xml").write_text(
        '<section name="ice"><attnum name="friction" val="0.1"/></section>'
    )
    assert (
        read(oval_xml.replace('"surface" val="tar"', '"surface" val="ice"')).surfaces[0, 0] == 1.2
    )


def test_version_3_and_other_spellings_give_the_same_track(oval_xml):
    side = (
        oval_xml[oval_xml.index('<section name="Left Side">') :].partition("</section>")[0]
        + "</section>"
    )
    old = oval_xml.replace("Track Segments", "segments").replace(
        side, '<attnum name="lside width" val="3"/><attstr name="lside surface" val="lawn"/>'
    )
    usual = read(oval_xml)
    for other in (
        read(old),
        read(oval_xml.replace('"Oval"', '"Ovalé"').replace("lft", "LFT"), "latin-1"),
    ):
        assert other.length == usual.length
        assert np.array_equal(other.run_offs, usual.run_offs)
        assert np.array_equal(other.verge_frictions, usual.verge_frictions)


def test_a_tightening_curve_is_arcs_of_equal_length(oval_xml):
    spiral = '<attnum name="radius" val="50.5"/><attnum name="end radius" val="49.5"/>'
    spiral += '<attnum name="profil steps" val="2"/>'
    each = math.pi / (1 / 50.5 + 1 / 49.5)
    oval = read(oval_xml.replace('<attnum name="radius" val="50"/>', spiral))
    assert oval.length == pytest.approx(400 + 4 * each)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</params>", "", "not valid XML.*line"),
        ("Main Track", "Other", "not a TORCS track"),
        ('val="50"', 'val="fifty"', "'b': radius is 'fifty'"),
        ('val="50"', 'val="-5"', "above zero"),
        ('val="50"', 'val="5"', "under half the track's width"),
        ('val="lft"', 'val="loop"', "str, lft or rgt"),
        ('val="200"', 'val="300"', "ends 100 m from its start"),
        ('val="200"', 'val="900000"', "900,514 m long"),
        ('name="z end" val="4"', 'name="profil steps" val="999999"', "more than 100,000 steps"),
        ('val="1.1"', 'val="-1"', "friction"),
    ],
)
def test_a_broken_track_file_names_its_fault(oval_xml, old, new, message):
    with pytest.raises(InputError, match=message):
        read(oval_xml.replace(old, new))


def test_a_misspelt_name_gets_a_suggestion():
    assert racing.track(" Meadow").name == "meadow"
    with pytest.raises(InputError, match="Did you mean harbour"):
        racing.track("harbor")


@settings(max_examples=15)
@given(st.sampled_from(BUILT_IN) | st.integers(0, 10**9).map("random-{}".format))
def test_our_tracks_close_and_never_cross(name):
    from shapely import LinearRing

    track = racing.track(name)
    assert abs(track.centre(0, len(track) + 1)[0][-1]) < 0.05
    for side in (-0.5, 0.5):
        edge = track.locate(track.distances, side * track.width)[0]
        assert LinearRing(np.column_stack([edge.real, edge.imag])).is_simple


def test_the_ideal_lap_of_a_ring_is_its_outer_edge_at_the_limit_of_grip():
    ideal = racing.ideal_lap(Track.lay("ring", 10, [Piece(2 * math.pi * 60, 1 / 60)]))
    radius, speed, mass = 65 - car.HALF_AXLE, ideal.speeds.mean(), car.MASS + car.TANK
    assert ideal.offsets == pytest.approx(60 - radius, abs=0.01)
    assert ideal.seconds == pytest.approx(2 * math.pi * radius / speed, rel=1e-3)
    load = (mass * car.GRAVITY + (car.FRONT_DOWNFORCE + car.REAR_DOWNFORCE) * speed**2) / 4
    grip = 4 * 1.2 * car.tyre_grip(load) * car.slip_curve(0.2)
    assert mass * speed**2 / radius == pytest.approx(grip, rel=0.02)


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_ideal_line_stays_on_the_track_and_beats_milder_ones(name):
    ideal = racing.ideal_lap(track := racing.track(name))
    assert np.abs(ideal.offsets).max() <= track.width / 2 - car.HALF_AXLE
    milder = [at_the_limit(track, ideal.distances, k * ideal.offsets).seconds for k in (0.8, 0)]
    assert ideal.seconds < milder[0] < milder[1]


@pytest.mark.skipif("forza" not in installed_tracks(), reason="needs TORCS's tracks")
def test_every_installed_track_loads_with_torcs_own_length():
    lengths = {name: racing.track(name).length for name in installed_tracks()}
    assert {name: lengths[name] for name in TORCS_LENGTHS} == pytest.approx(TORCS_LENGTHS, abs=0.01)


def test_a_name_too_long_for_a_file_is_just_unknown():
    with pytest.raises(InputError, match="no track called"):
        racing.track("x" * 300)
