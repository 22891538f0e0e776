import itertools
import json
import math
from pathlib import Path

import networkx as nx
import numpy as np
import pytest
import shapely
from shapely import LineString, Point, Polygon, box

from gumption import InputError
from gumption.solve import Scene, VisibilityGraph, path, roadmap

EVERY = "visibility,voronoi,potential,prm"
WORLD = 0, 0, 10, 10


def random_scene(seed):
    """Concave stars that overlap, or squares on a grid, which touch at edges and corners."""
    random = np.random.default_rng(seed)
    if seed % 2:
        shapes = [box(*cell, *cell + 1) for cell in random.integers(0, 10, (22, 2))]
    else:
        angles = np.linspace(0, 2 * np.pi, 7, endpoint=False) + random.uniform(0, 0.8, (9, 7))
        rays = np.stack([np.cos(angles), np.sin(angles)], -1) * random.uniform(0.3, 2, (9, 7, 1))
        shapes = list(shapely.polygons(rays + random.uniform(0, 10, (9, 1, 2))))
    solid = shapely.union_all(shapes)
    points = [p for p in random.uniform(0, 10, (60, 2)) if solid.distance(Point(p)) > 0.11]
    return shapes, solid, points


def brute_force(solid, points):
    """Every pair of corners of a slightly grown scene, by Shapely and networkx."""
    free = box(*WORLD) - solid.buffer(1e-6, join_style="mitre", mitre_limit=100)
    nodes = [*map(tuple, points), *set(map(tuple, shapely.get_coordinates(free)))]
    pairs, roomy = list(itertools.combinations(nodes, 2)), free.buffer(1e-7, join_style="mitre")
    shapely.prepare(roomy)
    graph = nx.empty_graph(nodes)
    for pair in itertools.compress(pairs, shapely.covers(roomy, shapely.linestrings(pairs))):
        graph.add_edge(*pair, weight=math.dist(*pair))
    reached = [nx.single_source_dijkstra_path_length(graph, tuple(point)) for point in points]
    return np.array([[each.get(tuple(to), math.inf) for to in points] for each in reached])


@pytest.mark.parametrize("seed", range(8))
def test_the_visibility_graph_matches_brute_force(seed):
    shapes, solid, points = random_scene(seed)
    wanted, scene = brute_force(solid, points := points[:6]), Scene(shapes, bounds=WORLD)
    graph = VisibilityGraph(scene)
    assert graph.distances(points) == pytest.approx(wanted, abs=1e-4)
    for goal, length in zip(points, wanted[0], strict=True):
        found, way = path(scene, points[0], goal), graph.path(points[0], goal)
        if length == math.inf:
            assert (found.status, found.path, way) == ("unsolvable", None, None)
        else:
            assert [found.length, LineString(way).length] == pytest.approx([length] * 2, abs=1e-4)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("radius", [0, 0.1])
def test_no_planner_crosses_an_obstacle(seed, radius):
    shapes, solid, (start, goal, *_) = random_scene(seed)
    found = path(shapes, start, goal, EVERY, radius=radius, bounds=WORLD, seed=seed)
    assert {each.status for each in found.attempts} in ({"solved"}, {"unsolvable"})
    for each in found.attempts if found.path else ():
        line = LineString(each.path)
        assert each.path[[0, -1]].tolist() == [start.tolist(), goal.tolist()]
        assert not line.intersects(solid.buffer(-1e-9))
        assert box(*WORLD).covers(line)
        assert each.clearance == pytest.approx(line.distance(solid))
        assert each.clearance >= radius
        assert each.length >= found.attempts[0].length - 1e-9


def test_a_start_on_a_wall():
    found = path([[(3, 2), (6, 2), (6, 7), (3, 7)]], "3,5", "8,5", EVERY)
    assert found.length == pytest.approx(5 + 2 * math.sqrt(2))
    assert found.path == [[3, 5], [3, 7], [6, 7], [8, 5]]
    assert {each.status for each in found.attempts} == {"solved"}


@pytest.mark.parametrize(
    "fence",
    [
        [box(4, 0, 5, 5), box(4, 5, 5, 10)],
        [box(4, 0, 5, 5), box(5, 5, 6, 10)],
        [Polygon([(4, 0), (6, 0), (5, 10)])],
        [Polygon([(4, 0), (6, 0), (6, 3.1), (4, 1.1)]), Polygon([(4, 10), (4.7, 1.8), (6, 10)])],
        [LineString([(5, 0), (4, 3)]), LineString([(4, 3), (5, 10)])],
    ],
    ids=["an edge", "a corner", "the world's edge", "a slanting edge", "lines"],
)
@pytest.mark.parametrize("offset", [0, 5e6])
def test_nothing_slips_through_a_gap_of_no_width(fence, offset):
    moved, bounds = shapely.transform(fence, lambda xy: xy + offset), np.add(WORLD, offset)
    found = path(moved, *np.add([(1, 9), (9, 1)], offset), EVERY, bounds=bounds)
    assert {each.status for each in found.attempts} == {"unsolvable"}


def test_it_goes_round_two_squares_that_touch():
    found = path([box(0, 0, 1, 1), box(1, 1, 2, 2)], (0.5, 1.5), (1.5, 0.5))
    assert found.length == pytest.approx(2 + math.sqrt(2))


def test_a_hole_is_a_world_of_its_own():
    yard = [box(*WORLD) - box(1, 1, 9, 9), box(4, 1, 5, 6)]
    assert path(yard, (1, 2), (8, 2)).length == pytest.approx(5 + 1 + 5)
    assert path(yard, (2, 2), (11, 2)).status == "unsolvable"


def test_a_radius_rounds_the_corners_and_shuts_narrow_doors():
    found = path([Point(0, 0)], (-2, 0), (2, 0), radius=1)
    assert found.length == pytest.approx(2 * math.sqrt(3) + math.pi / 3, rel=1e-3)
    door = [box(4, 0, 5, 4), box(4, 6, 5, 10)]
    assert path(door, (1, 5), (9, 5), radius=0.99, bounds=WORLD).length == 8
    assert path(door, (1, 5), (9, 5), radius=1.01, bounds=WORLD).status == "unsolvable"
    assert path(door, (3.5, 2), (9, 5), radius=0.5).clearance == pytest.approx(0.5)


def test_voronoi_takes_the_wider_door_though_it_is_further():
    doors = [box(4, 0, 5, 1), box(4, 1.5, 5, 7), box(4, 9, 5, 10)]
    found = path(doors, (1, 1.25), (9, 1.25), "voronoi", bounds=WORLD)
    assert found.clearance == pytest.approx(1, rel=0.02)


@pytest.mark.parametrize("seed", range(12))
def test_no_much_wider_robot_fits_than_voronois_path_allows(seed):
    shapes, solid, (start, goal, *_) = random_scene(seed)
    walls = solid | box(*WORLD).boundary
    if way := path(shapes, start, goal, "voronoi", bounds=WORLD).path:
        roomier = box(*WORLD) - walls.buffer(1.05 * walls.distance(LineString(way)))
        ends = shapely.multipoints([start, goal])
        assert not shapely.covers(shapely.get_parts(roomier), ends).any()


def test_a_tiny_door_is_found():
    door = [box(4, 0, 4.1, 7), box(4, 7.004, 4.1, 10)]
    found = path(door, (1, 1), (9, 1), "voronoi,prm", bounds=WORLD)
    assert found.attempts[0].clearance == pytest.approx(0.002, rel=0.1)
    assert found.attempts[1].status == "solved"


def test_random_walks_leave_a_trap_and_a_seed_repeats_them():
    trap = [box(2, 2, 7, 8) - box(2, 3, 6, 7)]
    runs = [path(trap, (4, 5), (9, 5), "potential", seed=seed).path for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert path(trap, (4, 5), (9, 5), "potential", limit=5).status == "limit"


def test_a_path_that_collides_is_never_returned():
    scene, ends = Scene([box(4, 4, 6, 6)], bounds=WORLD), np.array([(1.0, 5), (9, 5)])
    with pytest.raises(RuntimeError, match="crosses"):
        scene.verified(ends[0], ends, ends[1])


def test_a_roadmap_goes_round_a_ball_in_five_dimensions():
    found = roadmap(lambda q: q @ q > 1, [-1.2] + [0] * 4, [1.2] + [0] * 4, [(-2, 2)] * 5)
    legs = itertools.pairwise(found.path)
    assert min(np.linalg.norm(np.linspace(*leg, 500), axis=1).min() for leg in legs) > 0.9999
    assert roadmap(lambda q: abs(q[0]) > 0.1, [-1], [1], [(-2, 2)], limit=50).status == "limit"
    with pytest.raises(InputError, match="The start 0 is inside an obstacle"):
        roadmap(lambda q: abs(q[0]) > 0.1, [0], [1], [(-2, 2)])


SQUARE = {"type": "Polygon", "coordinates": [[[3, 2], [6, 2], [6, 7], [3, 7], [3, 2]]]}
HALVES = [
    [[[3, 2, 9], [6, 2, 9], [6, 5, 9], [3, 5, 9]]],
    [[[3, 4, 0], [3, 7, 0], [6, 7, 0], [6, 4, 0]]],
]


@pytest.mark.parametrize(
    "content",
    [
        SQUARE,
        {"type": "GeometryCollection", "geometries": [SQUARE]},
        {
            "type": "FeatureCollection",
            "features": [{"type": "Feature", "geometry": g} for g in (None, SQUARE)],
        },
        {"type": "MultiPolygon", "coordinates": HALVES},
    ],
)
def test_geojson_as_people_save_it(content):
    Path("a.geojson").write_text(json.dumps(content, indent=1), "utf-8-sig", newline="\r\n")
    assert path("a.geojson", "(3, 5)", "8 5").length == pytest.approx(5 + 2 * math.sqrt(2))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (SQUARE, {"start": "4,4"}, "The start 4,4 is inside an obstacle"),
        (SQUARE, {"goal": "6.5,4", "radius": 1}, "0.5 from an obstacle, too near"),
        (SQUARE, {"bounds": "0,0,8,8"}, "The goal 9,9 is outside the world"),
        (SQUARE, {"bounds": "0,10,0,10"}, "LEFT,BOTTOM"),
        (SQUARE, {"start": "1,nan"}, "--start takes"),
        (SQUARE, {"algo": "veronoi"}, "Did you mean voronoi"),
        (SQUARE, {"max_vertices": 3}, "--max-vertices"),
        ([[[0, 0], [2, 2], [2, 0], [0, 2]]], {}, "obstacle 1 is not a valid polygon .* at 1 1"),
        ([[[0, 0], [2, math.nan], [2, 0]]], {}, "not finite"),
        ({"type": "Polygon", "coordinates": [[1, 2]]}, {}, "not a GeoJSON shape"),
        ({"obstacles": []}, {}, "not a GeoJSON shape"),
        ('{"type":\n Polygon}', {}, "line 2, column 2"),
    ],
)
def test_bad_input_is_explained(content, options, message):
    Path("a.geojson").write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(InputError, match=message):
        path("a.geojson", **{"start": "1,1", "goal": "9,9"} | options)


def test_a_comparison_draws_them_all():
    found = path(SQUARE, (1, 4), (9, 4), compare=True, radius=0.2)
    drawing = (found.run / "path.svg").read_text()
    assert all(name in drawing for name in EVERY.split(","))
    features = json.loads((found.run / "path.geojson").read_text())["features"]
    assert features[0]["geometry"]["coordinates"] == found.path


@pytest.mark.parametrize("digits", [400, 5000])
def test_numbers_too_large_to_work_with_are_refused(digits):
    Path("far.json").write_text(f'{{"type": "Point", "coordinates": [{"9" * digits}, 0]}}')
    with pytest.raises(InputError, match="not finite"):
        path("far.json", (0, 0), (1, 1))
    with pytest.raises(InputError, match="--radius"):
        path([], (0, 0), (1, 1), radius=1e200)
