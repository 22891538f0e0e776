import itertools
import random
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.solve import KnowledgeBase, prove, sat
from gumption.solve.logic.terms import bound, is_greater, unify

LOGIC = Path(__file__).parents[3] / "shared/data/logic"
needs_data = pytest.mark.skipif(not LOGIC.is_dir(), reason="needs the shared data")

CONNECTIVES = {
    "&": lambda a, b: a and b,
    "|": lambda a, b: a or b,
    "->": lambda a, b: b or not a,
    "<-": lambda a, b: a or not b,
    "<->": lambda a, b: a == b,
    "xor": lambda a, b: a != b,
}
FAMILY = """
Parent(Ann, Bob) & Parent(Bob, Cy) & Parent(Cy, Di)
Ancestor(x, y) & Parent(y, z) -> Ancestor(x, z)   # It calls itself first.
Parent(x, y) -> Ancestor(x, y)
"""
TERMS = st.recursive(
    st.sampled_from([1, 2, 3, ("a",), ("b",)]),
    lambda inner: st.tuples(st.just("f"), inner) | st.tuples(st.just("g"), inner, inner),
    max_leaves=5,
)


def random_formula(draw, depth, leaf, names=None):
    """Its text, and a function that gives its truth in a world, which holds the variables too."""
    if not depth:
        return leaf(draw, names)
    if names is not None and draw.random() < 0.45:
        name, (word, over) = f"v{depth}", draw.choice([("forall", all), ("exists", any)])
        text, holds = random_formula(draw, depth - 1, leaf, [*names, name])
        return f"({word} {name}: {text})", lambda w: over(holds(w | {name: t}) for t in w["things"])
    one, first = random_formula(draw, depth - 1, leaf, names)
    other, second = random_formula(draw, draw.randrange(depth), leaf, names)
    sign, denies = draw.choice(list(CONNECTIVES)), draw.random() < 0.3
    text = f"{'~' * denies}({one} {sign} {other})"
    return text, lambda world: CONNECTIVES[sign](first(world), second(world)) != denies


def proposition(draw, _):
    name = draw.choice("PQRST")
    return name, lambda world: world[name]


def property_or_equation(draw, names):
    one, other = (draw.choice([*names, *names, "a", "b"]) for _ in range(2))
    if draw.random() < 0.5:
        return f"{one} = {other}", lambda world: world[one] == world[other]
    return f"P({one})", lambda world: world[one] in world["P"]


def with_a_function(draw, names):
    one, other = (draw.choice([*names, *names, "a", "b"]) for _ in range(2))
    if draw.random() < 0.5:
        return f"f({one}) = {other}", lambda world: world["f"][world[one]] == world[other]
    return property_or_equation(draw, names)


def worlds(largest, with_functions):
    """Every world of up to this many things, but for their order."""
    for things in map(range, range(1, largest + 1)):
        functions = itertools.product(things, repeat=len(things)) if with_functions else [()]
        for f, a, b, some in itertools.product(functions, things, things, range(len(things) + 1)):
            yield {"things": things, "f": f, "a": a, "b": b, "P": range(some)}


@pytest.mark.parametrize("algo", ["auto", "resolution"])
def test_random_formulas_agree_with_truth_tables(algo):
    table = [
        dict(zip("PQRST", row, strict=True)) for row in itertools.product((False, True), repeat=5)
    ]
    proved = 0
    for draw in map(random.Random, range(300)):
        (told, holds), (asked, follows) = (random_formula(draw, d, proposition) for d in (5, 2))
        found = KnowledgeBase(told).ask(asked, algo)
        is_valid = all(follows(row) for row in table if holds(row))
        assert found.status == ("proved" if is_valid else "does-not-follow")
        if found.model is not None:
            assert holds(case := table[0] | found.model)
            assert not follows(case)
        proved += is_valid
        said = {step.number: set(step.clause.split(" | ")) - {"false"} for step in found.steps}
        for step in (step for step in found.steps if step.parents):
            one, other = map(said.get, step.parents)
            [lost] = one - said[step.number]
            assert said[step.number] == (one - {lost}) | (other - {f"~{lost}".replace("~~", "")})
    assert 30 < proved < 200


@pytest.mark.parametrize("algo", ["auto", "resolution"])
def test_random_quantifiers_and_equations_agree_with_every_small_world(algo):
    """With one property and three quantifiers, a counterexample needs at most eight things."""
    every, statuses = list(worlds(8, with_functions=False)), []
    for draw in map(random.Random, range(120)):
        pair = (random_formula(draw, 3, property_or_equation, []) for _ in range(2))
        (told, holds), (asked, follows) = pair
        is_valid = all(follows(world) for world in every if holds(world))
        statuses.append(KnowledgeBase(told).ask(asked, algo, limit=5000).status)
        assert statuses[-1] in ("proved" if is_valid else "does-not-follow", "limit")
    assert statuses.count("limit") <= 3
    assert statuses.count("proved") > 20


def test_nothing_is_proved_that_a_small_world_refutes():
    every, proved = list(worlds(3, with_functions=True)), 0
    for draw in map(random.Random, range(120)):
        (told, holds), (asked, follows) = (
            random_formula(draw, 3, with_a_function, []) for _ in "ab"
        )
        found = KnowledgeBase(told).ask(asked, "resolution", limit=300)
        assert not found or all(follows(world) for world in every if holds(world))
        proved += bool(found)
    assert proved > 20


@given(TERMS, TERMS)
def test_a_unifier_makes_terms_the_same(one, other):
    binding = unify(one, other)
    choices = itertools.product([("a",), ("b",), ("f", ("a",))], repeat=3)
    for values in (dict(zip((1, 2, 3), each, strict=True)) for each in choices):
        assert binding is not None or bound(one, values) != bound(other, values)
        assert not is_greater(one, other) or is_greater(bound(one, values), bound(other, values))
    assert binding is None or bound(one, binding) == bound(other, binding)


@pytest.mark.parametrize("algo", ["auto", "resolution"])
@pytest.mark.parametrize(
    ("told", "asked", "follows"),
    [
        ("P(x) | Q(x); ~(P(x) & Q(x))", "exists x: R(x)", False),
        ("Less(x, next(x))", "exists y: Less(y, y)", False),  # The occurs check.
        ("forall x: exists y: Loves(x, y)", "exists y: forall x: Loves(x, y)", False),
        ("∃y ∀x Loves(x, y)", "∀x ∃y Loves(x, y)", True),
        ("P(x) | P(y)", "exists x, y: P(x) & P(y)", True),  # Factoring.
        ("a = b; b = c; P(f(a))", "P(f(c))", True),
        ("f(f(f(a))) = a; f(f(f(f(f(a))))) = a", "f(a) = a", True),
        ("f(f(a)) = a", "f(a) = a", False),
        ("f(x, y) = g(x); f(x, y) = g(y)", "g(a) = b", False),
        ("m(e, x) = x; m(i(x), x) = e; m(m(x, y), z) = m(x, m(y, z))", "m(a, i(a)) = e", True),
        ("∀x Man(x) → Mortal(x)\nMan(Socrates)", "Mortal(Socrates)", True),
        ("∀x P(x) → Q\nP(a)", "Q", False),
        ("forall p q. Knows(p, q)\n  IMPLIES Knows(q, p).\nKnows(a, b).", "Knows(b, a)?", True),
        ("A or B and C -> D -> E", "((A | (B & C)) -> (D -> E)) & not false", True),
        ("fof(a, axiom, ! [X] : (p(X) <~> q(X)), file(x, [y])).", "p(a) | q(a)", True),
        ('fof(a, axiom, "A" = a & "B" = \'b\').', "a != b", True),
    ],
)
def test_worked_questions(told, asked, follows, algo):
    assert KnowledgeBase(told).ask(asked, algo).status == (
        "proved" if follows else "does-not-follow"
    )


def test_a_proof_shows_each_step():
    found = KnowledgeBase("Man(x) -> Mortal(x)", "Man(Socrates)").ask(
        "Mortal(Socrates)", "resolution"
    )
    assert [(step.clause, step.parents) for step in found.steps][::4] == [
        ("~Man(x) | Mortal(x)", []),
        ("false", [4, 3]),
    ]
    assert "anything follows" in KnowledgeBase("P", "~P").ask("Q").verdict
    assert "No premise mentions mortal" in KnowledgeBase("Mortal(a)").ask("mortal(a)").verdict


def test_clause_form():
    told = KnowledgeBase("forall x: Person(x) -> exists y: Heart(y) & Has(x, y)")
    assert told.clauses == ["~Person(x) | Heart($sk1(x))", "~Person(x) | Has(x, $sk1(x))"]
    parity = " <-> ".join(f"P{number}" for number in range(60))
    pairs = " | ".join(f"A{number} & B{number}" for number in range(60))
    assert len(KnowledgeBase(parity, pairs).clauses) < 600


@pytest.mark.parametrize(("sign", "count"), [("->", 120), ("<-", 120), ("xor", 900), ("<->", 900)])
def test_the_deepest_formula_that_is_allowed_can_be_used(sign, count):
    chain = f" {sign} ".join(f"P{number}" for number in range(count))
    assert KnowledgeBase(chain).ask("Q").status == "does-not-follow"
    assert KnowledgeBase(term := "P(" + "f(" * 118 + "x" + ")" * 119).ask(term).status == "proved"


def test_a_case_is_found_where_resolution_would_go_on_for_ever():
    told = KnowledgeBase("m(m(x, y), z) = m(x, m(y, z))", "m(x, x) = x")
    world = told.ask("m(a, b) = m(b, a)").model
    assert world[f"m({world['a']}, {world['b']})"] != world[f"m({world['b']}, {world['a']})"]
    assert told.ask("m(a, b) = m(b, a)", "resolution", limit=200).status == "limit"


@pytest.mark.parametrize("algo", ["forward", "backward", "auto"])
def test_chaining_finds_every_answer(algo):
    family = KnowledgeBase(FAMILY)
    found = family.ask("Ancestor(?who, Di) & Ancestor(Ann, ?who)", algo)
    assert sorted(each["who"] for each in found.answers) == ["Bob", "Cy"]
    assert "It has 2 answers" in found.verdict
    assert family.ask("Ancestor(Ann, Di)", algo)
    assert family.ask("Ancestor(Di, Ann)", algo).status == "does-not-follow"


def test_chaining_agrees_with_resolution():
    for draw in map(random.Random, range(100)):
        atoms = [
            f"{draw.choice('PQ')}({draw.choice('abxy')}, {draw.choice('abxy')})" for _ in range(12)
        ]
        rules = [f"{atoms[at]} & {atoms[at + 1]} -> {atoms[at + 2]}" for at in (0, 3, 6)]
        told, asked = KnowledgeBase(*rules, *atoms[9:]), f"P(a, {draw.choice('ab')})"
        assert (
            len({told.ask(asked, algo).status for algo in ("forward", "backward", "resolution")})
            == 1
        )


def test_backward_chaining_looks_only_where_the_goal_leads():
    numbers = KnowledgeBase("Number(0)", "Number(x) -> Number(s(x))")
    assert numbers.ask("Number(s(Bob))", "backward").status == "does-not-follow"
    assert numbers.ask("Number(s(Bob))", "forward").status == "limit"
    assert "there may be more" in numbers.ask("Number(?n)").verdict
    with pytest.raises(InputError, match=r"A \| B gives the clause"):
        KnowledgeBase("A | B").ask("A", "forward")


def test_resolution_says_who():
    told = KnowledgeBase("Did(Ann) | Did(Bob)")
    assert re.search("for x = (Ann|Bob) or for x = (Ann|Bob)", told.ask("Did(x)").verdict)
    told.tell("~Did(Ann)")
    with pytest.raises(InputError, match="every x or some x"):
        told.ask("Man(x) -> Did(x)")
    assert told.ask("~Did(?x)").answers == [{"x": "Ann"}]
    assert told.ask("Did(?who)").answers == [{"who": "Bob"}]


def pigeons(count):
    holes = [range(first, first + count - 1) for first in range(1, count * (count - 1), count - 1)]
    pairs = (pair for hole in zip(*holes, strict=True) for pair in itertools.combinations(hole, 2))
    return [*map(list, holes), *([-one, -other] for one, other in pairs)]


def test_a_large_propositional_problem_goes_to_the_sat_solver():
    told = KnowledgeBase(*(" | ".join(f"{'~' * (n < 0)}P{abs(n)}" for n in c) for c in pigeons(7)))
    assert "by the SAT solver" in told.ask("false").verdict
    assert sat(pigeons(14), seconds=0.01).status == "limit"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("P(a)\nQ(a) & & R", "line 2, column 8: expected a formula, but found '&'"),
        ("P(a, b\nQ", r"line 2, column 1: expected ',' or '\)'"),
        ("P Q", "line 1, column 3: expected a connective"),
        ("P(a)\n\nP(a, b)", "line 3, column 1: P has 2 arguments here, and 1 elsewhere"),
        ("forall p: p(a)", "column 11: p is a variable"),
        ("~" * 500 + "P", "nested more than"),
        ("P | Q xor " * 500 + "P", "nested more than"),
        ("P &", "line 1, column 4: expected a formula, but found the end"),
        ("% Nothing.", "holds no formulas"),
        ("% A\nfof(a, axiom,\n  p(X) & ).", "line 3, column 10: expected a formula"),
        ("fof(a, conjectur, p).", "column 8: expected a role"),
        ("fof(a, axiom, p)", r"expected '\.'"),
        ("tff(a, type, p: $o).", "expected fof, cnf or include"),
        ("fof(a, axiom, $less(1, 2)).", "not supported"),
        ("include('a.p').", "includes itself"),
        ("include('b.p').", "is not beside it"),
    ],
)
def test_a_syntax_error_has_its_line_and_column(text, message):
    Path("a.p").write_text(text)
    with pytest.raises(InputError, match=message):
        prove("a.p")


@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_files_and_their_report(newline):
    Path("family.txt").write_text(f"{FAMILY}\nProve: Ancestor(Ann, Cy)", "utf-16", newline=newline)
    assert prove("family.txt", out="run").goal == "Ancestor(Ann, Cy)"
    assert "the goal, denied" in Path("run/report.html").read_text()
    assert prove("family.txt", 'Parent(Ann, "<b>")', out="not").status == "does-not-follow"
    assert "<b>" not in Path("not/report.html").read_text()
    Path("some.ax").write_text("cnf(yes, axiom, p(X)). cnf(no, axiom, ~p(a)).")
    for chosen, status in (("", "proved"), (", [yes]", "does-not-follow")):
        Path("a.p").write_text(f"/* Included. */\ninclude('some.ax'{chosen}).")
        assert prove("a.p").status == status


def test_sat_agrees_with_truth_tables():
    for draw in map(random.Random, range(100)):
        clauses = [
            [draw.choice((-1, 1)) * n for n in draw.sample(range(1, 7), 3)] for _ in range(30)
        ]
        rows = itertools.product(*((-n, n) for n in range(1, 7)))
        models = [list(row) for row in rows if all(set(row) & set(each) for each in clauses)]
        assert sat(clauses).model in (models or [None])


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("c Two.\r\np cnf 3  2 \r\n 1 2\r\n0 -1 0\r\n%\r\n0\r\n\r\n", [-1, 2, -3]),
        ("p cnf 2 2\n1 2 0\n-1", [-1, 2]),
        ("p cnf 2 1\n2 0\n0\n", [-1, 2]),
        ("p cnf 1 2\n1 0\n0\n", None),
        ("p cnf 0 0\n", []),
        ("p cnf 2 3\n1 2 0\n", "promises 3 clauses and has 1"),
        ("p cnf 2 1\n1 x2 0\n", "line 2, column 3"),
        ("", "needs the line"),
    ],
)
def test_dimacs_clauses(text, wanted):
    Path("a.cnf").write_text(text)
    if isinstance(wanted, str):
        with pytest.raises(InputError, match=wanted):
            sat("a.cnf")
    else:
        assert sat("a.cnf", out="run").model == wanted


@needs_data
def test_published_statuses():
    for file in LOGIC.glob("tptp/*.p"):
        follows = re.search(r"Status\s*: (Theorem|Unsat)", file.read_text())
        assert prove(file).status == ("proved" if follows else "does-not-follow")
    for file in LOGIC.glob("cnf/*f[15]*.cnf"):
        assert sat(file).status == "un" * file.name.startswith("uu") + "satisfiable"


@pytest.mark.parametrize("count", [5, 64])
def test_tptps_numbers_are_distinct_however_many(count):
    facts = " & ".join(f"p({number})" for number in range(count))
    known = KnowledgeBase(f"fof(facts, axiom, {facts} & a = 3).")
    assert len(known.clauses) < 10 * count
    assert known.ask("a != 4").status == "proved"
    assert known.ask("a != 3").status == "does-not-follow"


@pytest.mark.parametrize("name", ["a" * 5000, "a\0.p"], ids=["too long", "NUL"])
def test_an_include_that_cannot_be_a_files_name_is_not_found(name):
    with pytest.raises(InputError, match="is not beside it"):
        KnowledgeBase(f"include('{name}').")


def test_a_few_variables_may_have_high_numbers():
    model = sat([[900_000, 7], [-7], [-900_000, 3]]).model
    assert (len(model), [each for each in model if each > 0]) == (900_000, [3, 900_000])


def test_the_report_names_the_clauses_that_cannot_all_be_true():
    assert sat([[1, 2], [40], [5, -2], [-40, 9], [-9]], out="run").status == "unsatisfiable"
    assert Path("run/core.csv").read_text().splitlines()[1:] == ["2,(40)", "4,(-40 9)", "5,(-9)"]


def test_resolution_finds_its_way_among_thousands_of_facts():
    facts = (f"Parent(P{child // 2}, P{child})" for child in range(2, 3000))
    told = KnowledgeBase("Parent(x, y) & Parent(y, z) -> Elder(x, z)", *facts)
    assert told.ask("Elder(?who, P2999)", "resolution").answers == [{"who": "P749"}]


def test_an_accent_is_the_same_however_it_is_encoded():
    assert KnowledgeBase("Sings(Zoe\u0308)").ask("Sings(Zo\u00eb)")
