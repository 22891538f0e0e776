import itertools
import json
import random
import subprocess
import sys
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.solve import cycles, each_cycle, route

GRAPHS = Path(__file__).parents[3] / "shared" / "data" / "graphs"
ROADS = "from,to,km\nArad,Sibiu,140\nArad,Zerind,75\nZerind,Oradea,71\nOradea,Sibiu,151\n"


def rotated(cycle):
    first = cycle.index(min(cycle))
    return (*cycle[first:], *cycle[:first])


def written(text, name="edges.txt"):
    Path(name).write_bytes(text.encode())
    return name


@given(st.integers(0, 10**6), st.integers(1, 4), st.sampled_from([None, 4, 5, 7]))
def test_cycles_and_components_equal_those_of_networkx(seed, shortest, longest):
    draw, graph = random.Random(seed), nx.MultiDiGraph()
    graph.add_nodes_from(range(count := draw.randint(1, 11)))
    graph.add_edges_from(draw.choices(range(count), k=2) for _ in range(draw.randint(0, 4 * count)))
    every = map(rotated, nx.simple_cycles(nx.DiGraph(graph)))
    wanted = sorted(cycle for cycle in every if shortest <= len(cycle) <= (longest or count))
    found = cycles(graph, min_length=shortest, max_length=longest)
    assert sorted(found.cycles) == wanted
    assert cycles(graph, count=True, min_length=shortest, max_length=longest).count == len(wanted)
    components = nx.strongly_connected_components(graph)
    assert sorted(map(sorted, found.components)) == sorted(map(sorted, components))
    place = {node: n for n, component in enumerate(found.components) for node in component}
    assert all(place[source] <= place[target] for source, target in graph.edges())
    assert (found.order is not None) == nx.is_directed_acyclic_graph(graph)


@pytest.mark.parametrize("names", list(itertools.permutations(range(3))))
def test_no_cycle_is_missed_by_the_order_of_nodes(names):
    assert cycles([(names[a], names[b]) for a, b in [(0, 2), (1, 2), (2, 1)]]).count == 1


def test_no_cycle_repeats_a_node():
    graph = {0: [2, 3], 1: [0, 3], 2: [1, 4], 3: [2, 4], 4: [0, 1, 5], 5: [0, 1, 2, 3]}
    found = cycles(graph).cycles
    assert len(set(found)) == len(found) == 26
    assert all(len(set(cycle)) == len(cycle) for cycle in found)


def test_batches_join_up_and_a_limit_is_exact():
    complete = list(itertools.permutations(range(9), 2))
    assert len(set(each_cycle(complete))) == 125_664  # The sum over k of C(9, k) (k - 1)!.
    assert cycles(complete, count=True, limit=125_664).status == "finished"
    stopped = cycles(complete, limit=70_000)
    assert (stopped.status, stopped.count, len(stopped.cycles)) == ("limit", 70_000, 70_000)


def test_long_rings_and_chains_need_no_recursion():
    size = 200_000
    ring = [((node + 1) % size, node) for node in range(size)]
    assert [len(cycle) for cycle in cycles(ring).cycles] == [size]
    assert cycles(ring + [edge[::-1] for edge in ring], count=True).count == size + 2


@pytest.mark.parametrize(
    "text",
    [
        "a b\nb c\nc a\nc d",
        "a,b\r\nb,c\r\n\r\nc,a\r\nc,d\r\n",
        "\ufeffSource;Target\na;b\nb;c\nc;a\nc;d",
        "# A graph of 4 nodes\n% and a remark\na\tb\nb\tc  # here\n// more\nc\ta\nc\td",
        "My small graph\nfrom to\na  b\n b c\nc a\nc d",
        "a -> b\nb->c\nc → a\nc -> d;",
        "target,source,kind\nb,a,x\nc,b,x\na,c,y\nd,c,x",
        "a b {}\nb c {}\nc a {}\nc d {}",
        '"a"|"b"|1\n"b"|"c"|1\n"c"|"a"|2\n"c"|"d"|1\n"a"|"b"|3',
    ],
)
def test_one_edge_list_however_it_is_saved(text):
    found = cycles(written(text))
    assert (found.cycles, found.components) == ([("a", "b", "c")], [["a", "b", "c"], ["d"]])


def test_numbered_nodes_are_numbers_and_keep_their_first_edge():
    assert cycles(written("0 1\n1 0")).cycles == [(0, 1)]
    assert cycles(written("Two nodes\nsender receiver\n0 1\n1 2\n2 1\n2 3")).components[0] == [0]
    assert cycles(written("1,01\n01,1\nNA,NA")).count == 2
    pd.DataFrame({"u": [1.0, 2.0], "v": [2, 1]}).to_excel("edges.xlsx", index=False)
    assert (
        cycles("edges.xlsx").cycles
        == cycles(pd.read_excel("edges.xlsx", engine="openpyxl")).cycles
        == [(1, 2)]
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2\n2 3\n3\n3 1", "line 3: there are 1 cells"),
        ("a,b\nb,c\nc,\nc,a", "line 3: an edge needs two nodes"),
        ("York Leeds\nLeeds Hull\nHull New York", "line 3: there are 3 cells"),
        ("Boss,Worker\nAnn,Bob\nBob,Ann", "line 1: .* header=true"),
        ("# nothing\n", "no edges"),
    ],
)
def test_a_malformed_edge_list_is_refused_with_its_line(text, message):
    with pytest.raises(InputError, match=message):
        cycles(written(text))


def test_an_undirected_graph_is_refused():
    with pytest.raises(InputError, match="to_directed"):
        cycles(nx.cycle_graph(3))


@pytest.mark.parametrize(
    ("text", "flags", "listed"),
    [("1 2\n2 1\n2 2", [], [[1, 2], [2]]), ("1 2", [], []), ("1 1", ["--count"], None)],
)
def test_the_command_streams_one_json_object(text, flags, listed):
    command = [sys.executable, "-m", "gumption", "solve", "cycles", written(text), "--json"]
    answer = json.loads(subprocess.check_output([*command, *flags]))
    assert (answer["cycles"] and sorted(answer["cycles"])) == listed
    assert answer["order"] == ([1, 2] if listed == [] else None)


def test_names_stay_text_in_the_report_and_its_tables():
    cycles([("=1+1", "<b>"), ("<b>", "=1+1")], out="run")
    assert Path("run/cycles.csv").read_text() == "'=1+1,<b>\n"
    assert "<b>" not in Path("run/report.html").read_text()


@pytest.mark.skipif(not GRAPHS.exists(), reason="needs the shared data")
def test_published_components():
    for name, largest in (("email-Eu-core.csv", 803), ("Wiki-Vote.txt", 1300)):
        assert max(map(len, cycles(GRAPHS / name, max_length=1).components)) == largest


def test_roads_go_both_ways_unless_the_file_or_the_user_says_not():
    found = route(written(ROADS), "oradea", "Arad", out="run")
    assert (found.path, found.length, found.directed) == (["Oradea", "Zerind", "Arad"], 146, False)
    assert route(written(ROADS), "Oradea", "Arad", directed=True).status == "unsolvable"
    assert route(written(ROADS + "Sibiu,Arad,9"), "Oradea", "Arad").length == 160
    assert route(written("a -> b 2\nb -> c: 3\nc -> a 1"), "a", "c").length == 5


def test_names_in_another_case_or_another_form_of_accent():
    text = ROADS.replace("Arad,Zerind", "ARAD,Z\u00e9rind").replace("Zerind", "Ze\u0301rind")
    lengths = [
        route(written(text), "Arad", "Oradea", read={"case": case}).length
        for case in ("ignored", "matters")
    ]
    assert lengths == [146, 291]


def test_costs_as_they_are_saved():
    assert route(written("1;2;1,5\n2;3;2,25\n1;3;4\n1;2;7"), 1, "3").length == 3.75
    nx.write_edgelist(nx.Graph([(1, 2, {"weight": 0.5}), (2, 3, {"weight": 2})]), "edges.txt")
    assert route("edges.txt", 1, 3).length == 2.5
    assert route(written("from,to,toll,hours\na,b,5,1"), "a", "b", cost="hours").length == 1


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (ROADS.replace("75", "-75"), "line 3: a cost cannot be negative"),
        (ROADS.replace("Arad,Zerind", "ARAD,Zerind"), "line 3: 'ARAD' differs .* case=ignored"),
        ("to,km\nArad,5\nSibiu,7", "two nodes, from and to"),
        (ROADS.replace("75", "far"), "line 3: 'far'"),
        (ROADS.replace("75", ""), "line 3: km needs a finite number"),
        (ROADS.replace("Sibiu", "Sibiuu"), "Did you mean Sibiuu"),
        ("from,to,toll,hours\nArad,Sibiu,5,1", "--cost"),
    ],
)
def test_a_bad_route_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        route(written(text), "Arad", "Sibiu")


def test_a_mapping_keeps_its_nodes_that_have_no_edges():
    graph = {"a": ["b"], "island": []}
    assert sorted(cycles(graph).order) == ["a", "b", "island"]
    assert route(graph, "a", "island").status == "unsolvable"


def test_the_report_lists_cycles_that_were_handed_over():
    cycles([("a", "b"), ("b", "a")], on_cycles=len, out="run")
    assert "a → b → a" in Path("run/report.html").read_text(encoding="utf-8")
