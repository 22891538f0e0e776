import math
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gumption import InputError
from gumption.solve import grid, read_map, scenarios

MAPS = Path(__file__).parents[3] / "shared" / "data" / "maps"
ROOM = np.array([[1, 0, 1, 1], [1, 0, 1, 0], [1, 1, 1, 1]], bool)
MOVINGAI = "type octile\nheight 3\nwidth 4\nmap\n.@..\n.T.@\n..G.\n"


def as_graph(costs, neighbours):
    graph, is_open = nx.DiGraph(), np.pad(np.isfinite(costs), 1)
    for y, x in np.argwhere(np.isfinite(costs)).tolist():
        graph.add_node((x, y))
        for down, across in np.ndindex(3, 3):
            sides = is_open[y + down, x + 1] and is_open[y + 1, x + across]
            step = math.hypot(down - 1, across - 1)
            if is_open[y + down, x + across] and sides and 0 < step <= neighbours / 4:
                to = x + across - 1, y + down - 1
                graph.add_edge((x, y), to, weight=step * costs[to[::-1]])
    return graph


def written(name, text):
    Path(name).write_bytes(text.encode())
    return name


@given(st.integers(0, 10**6), st.sampled_from([4, 8]), st.sampled_from([[1], [0.2, 1, 9], [3]]))
def test_paths_are_as_short_as_networkx_finds(seed, neighbours, prices):
    random = np.random.default_rng(seed)
    costs = np.where(random.random((7, 9)) < 0.25, np.inf, random.choice(prices, (7, 9)))
    costs[0, 1] = costs[6, 8] = prices[0]
    graph = as_graph(costs, neighbours)
    wanted = nx.single_source_dijkstra_path_length(graph, (1, 0)).get((8, 6))
    for algo in ("astar", "ucs", "idastar"):
        found = grid(costs, (1, 0), "8,6", algo, neighbours=neighbours)
        assert found.length == pytest.approx(wanted)
        assert found.status == ("unsolvable" if wanted is None else "solved")
        assert nx.path_weight(graph, list(map(tuple, found.path)), "weight") == pytest.approx(
            wanted or 0
        )


def test_the_heuristic_does_not_overestimate_on_weights():
    found = grid(written("costs.txt", "1 2 1 1\n1 1 1 1\n"), "0,0", "3,0", neighbours=4)
    assert (found.length, found.path) == (4, [[0, 0], [1, 0], [2, 0], [3, 0]])


def test_it_neither_cuts_corners_nor_slips_between_walls():
    assert grid([[True, False], [True, True]], (0, 0), (1, 1)).length == 2
    assert grid([[True, False], [False, True]], (0, 0), (1, 1)).status == "unsolvable"


@pytest.mark.parametrize(
    ("name", "text", "wall"),
    [
        ("a.map", MOVINGAI, None),
        ("a.map", "\ufeff" + MOVINGAI.upper().replace("\n", " \r\n") + "\r\n", None),
        ("a.txt", ".#..\n.#.#\n....", None),
        ("a.txt", "1 # 1 1\n1 # 1 #\n1 1 1 1", None),
        ("a.csv", "A small room\n\n1;X;1;1\n1;inf;1;x\n\n1;1;1;1\n", None),
        ("a.csv", "0,1,0,0\n0,1,0,1\n0,0,0,0", 1),
        ("a.csv", "a,b,c,d\n1,-1,1,1\n1,-1,1,-1\n1,1,1,1", -1),
    ],
)
def test_one_room_however_it_is_saved(name, text, wall):
    area = read_map(written(name, text), wall=wall)
    assert (area.passable.tolist(), area.costs) == (ROOM.tolist(), None)


def test_pandas_numbers_its_rows_and_columns_so_it_asks():
    pd.DataFrame(np.where(ROOM, 2.5, np.inf)).to_csv("a.csv")
    with pytest.raises(InputError, match="header=true"):
        read_map("a.csv")
    assert grid("a.csv", (0, 0), (0, 2), read={"header": True}).length == 5


def test_images():
    clear = np.zeros((3, 4, 4), np.uint8)
    clear[..., 3] = 255 * ~ROOM
    for pixels in (ROOM, ROOM * np.uint8(230), np.uint16(300 + ROOM * 50_000), clear):
        Image.fromarray(pixels).save("a.png")
        assert read_map("a.png").passable.tolist() == ROOM.tolist()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.map", MOVINGAI.replace(".T.@", ".T."), "line 6: there are 3 cells, not 4"),
        ("a.map", MOVINGAI.replace("G", "?"), r"line 7: '\?'"),
        ("a.map", MOVINGAI.replace("height 3", "height 4"), "height is 4"),
        ("a.map", MOVINGAI.replace("width 4", "width 99999999"), "--max-cells"),
        ("a.map", "\n", "0 cells"),
        ("a.csv", "1,1,1\n1,1\n1,1,1", "line 2: there are 2 cells"),
        ("a.csv", "1,1,1\n1,one,1\n1,1,1", "line 2: 'one'"),
        ("a.csv", "1,1,1\n1,,1\n1,1,1", "row 2, column 2: there is no cost"),
        ("a.csv", "1,1\n0,1", "row 2, column 1: 0 could be a wall"),
        ("a.png", "text", "not an image"),
    ],
)
def test_a_malformed_map_is_refused_with_its_line(name, text, message):
    with pytest.raises(InputError, match=message):
        read_map(written(name, text))


@pytest.mark.parametrize(
    ("start", "message"),
    [("1,0", "is a wall"), ("-1,0", "off the map"), ("0.5,1", "whole numbers")],
)
def test_a_bad_start_is_refused(start, message):
    with pytest.raises(InputError, match=message):
        grid(ROOM, start, (0, 0))


def test_the_report_draws_the_path():
    found = grid(ROOM, (0, 0), (3, 0), out="run")
    assert "S#*G\n*#*#\n***" in str(found)
    assert Path("run/path.png").exists()


def test_a_scenario_file_is_checked_with_landmarks_too():
    room = np.random.default_rng(3).random((14, 14)) > 0.25
    Path("a.map").write_text("\n".join("".join(row) for row in np.where(room, ".", "@")))
    lengths = nx.all_pairs_dijkstra_path_length(as_graph(np.where(room, 1, np.inf), 8))
    lines = [
        f"0\tmaps/a.map\t14\t14\t{x}\t{y}\t{to[0]}\t{to[1]}\t{length:.6g}"
        for (x, y), reached in lengths
        for to, length in reached.items()
    ][::40]
    assert len(lines) > 200
    lines[5] = lines[5].rpartition("\t")[0] + "\t99"
    found = scenarios(written("all.scen", "\n".join(["version 1", *lines])), out="run")
    assert (found.solved, found.matched) == (len(lines), len(lines) - 1)
    assert "line 7" in found.verdict
    assert "grid all.scen --algo=astar" in Path("run/report.html").read_text()
    scenarios("all.scen", "a.map", max_cells=500, out="named")
    command = "grid a.map --scen=all.scen --algo=astar --neighbours=8 --max-cells=500"
    assert command in Path("named/report.html").read_text()
    with pytest.raises(InputError, match="line 2: expected"):
        scenarios(written("bad.scen", "version 1\n0 a.map 14 14 1"))


@pytest.mark.skipif(not MAPS.exists(), reason="needs the shared data")
def test_movingais_own_lengths():
    assert scenarios(MAPS / "arena.map.scen").matched == 160


@pytest.mark.parametrize(
    ("maps", "message"),
    [(["a.map", "b.map"], "line 2: this is a second map"), (["a" * 300], "beside")],
)
def test_a_scenario_is_never_solved_on_another_map(maps, message):
    for name in ("a.map", "b.map"):
        written(name, MOVINGAI)
    with pytest.raises(InputError, match=message):
        scenarios(written("x.scen", "\n".join(f"0 {name} 4 3 0 0 0 2 2" for name in maps)))
