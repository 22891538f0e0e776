import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

COMMAND = [sys.executable, "-m", "gumption"]
FILES = {
    "wall.geojson": '{"type": "LineString", "coordinates": [[0, -3], [0, 3]]}',
    "odd.col": "p edge 3 3\ne 1 2\ne 2 3\ne 3 1",
    "rules.txt": "Man(x) -> Mortal(x)\nMan(Socrates)",
    "two.cnf": "p cnf 2 2\n1 0\n-1 -2 0",
    "counting.txt": "N(0)\nN(x) & N(y) -> N(pair(x, y))\nprove: Odd",
}


@pytest.fixture(autouse=True)
def _files(_own_folder):
    for name, text in FILES.items():
        Path(name).write_text(text)


@pytest.mark.parametrize(
    ("line", "key", "wanted"),
    [
        ("solve path wall.geojson --start -4,0 --goal 4,0", "length", pytest.approx(10)),
        ("solve connect4 4 1 4 1 4 1", "score", 18),
        (f"solve sudoku {'.' * 81}", "several", [True]),
        ("solve queens 6 --count", "count", 4),
        ("solve colouring odd.col --colors 2", "status", "unsolvable"),
        ("solve prove rules.txt --goal 'Mortal(?who)'", "answers", [{"who": "Socrates"}]),
        ("solve sat two.cnf", "model", [1, -2]),
        ("play tictactoe", "moves", [1, 5, 2, 3, 4, 7]),
    ],
)
def test_each_command_prints_one_object(line, key, wanted):
    words = [*COMMAND, *shlex.split(line), "--json"]
    done = subprocess.run(words, input="1\n2\n4\n", capture_output=True, text=True, check=True)
    assert json.loads(done.stdout)[key] == wanted


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_ctrl_c_is_not_an_answer():
    words = [*COMMAND, "solve", "prove", "counting.txt", "--algo=forward", "--json"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        process.stderr.readline()  # Its first word of progress.
        process.send_signal(signal.SIGINT)
        assert json.loads(process.communicate()[0])["status"] == "interrupted"
