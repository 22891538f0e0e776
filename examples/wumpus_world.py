"""Six kinds of agent look for gold in the same simulated caves, among pits and a wumpus.

A square beside a pit has a breeze, and one beside the wumpus a stench. A step costs 1, death costs
1,000, and the gold is worth 1,000. An agent steps to a neighbouring square, or calls it a day.
"""

import itertools
import random
from collections import defaultdict
from statistics import mean

from gumption.solve import KnowledgeBase, search

SQUARES = list(itertools.product(range(1, 5), repeat=2))
HOME, PIT_ODDS, MOST_STEPS = (1, 1), 0.15, 60
BESIDE = {a: [b for b in SQUARES if abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1] for a in SQUARES}


def explore(agent, seed):
    """The agent's score in one cave, and how it ended."""
    draw, here = random.Random(seed), HOME
    pits = {square for square in SQUARES[1:] if draw.random() < PIT_ODDS}
    wumpus, gold = draw.choice(SQUARES[1:]), draw.choice(SQUARES[1:])
    for steps in range(MOST_STEPS):
        if here in pits or here == wumpus:
            return -1000 - steps, "died"
        if here == gold:
            return 1000 - steps, "rich"
        breeze, stench = not pits.isdisjoint(BESIDE[here]), wumpus in BESIDE[here]
        if (here := agent.step(here, breeze, stench)) is None:
            break
    return -steps, "left"


class Reflex:
    """It remembers nothing: it leaves at any sign of danger, and otherwise wanders."""

    def __init__(self):
        self.draw = random.Random(0)

    def step(self, here, breeze, stench):
        return None if breeze or stench else self.draw.choice(BESIDE[here])


class ModelBased:
    """It keeps a map, and takes the least trodden neighbour that it knows to be safe."""

    def __init__(self):
        self.signs, self.visits = {}, defaultdict(int)

    def step(self, here, breeze, stench):
        self.signs[here] = breeze, stench
        self.visits[here] += 1
        return self.choose(here)

    def choose(self, here):
        ways = [to for to in BESIDE[here] if to in self.signs or self.is_safe(to)]
        return min(ways, key=self.visits.__getitem__, default=None)

    def is_safe(self, square):
        return any(self.signs.get(other) == (False, False) for other in BESIDE[square])


class GoalBased(ModelBased):
    """It plans a route to the nearest safe square that is new, and leaves when there is none."""

    def choose(self, here):
        frontier = {to for at in self.signs for to in BESIDE[at] if to not in self.signs}
        goals = self.goals(sorted(frontier))

        def successors(at):
            return [(to, to, 1) for to in BESIDE[at] if to in self.signs or to in goals]

        return search(here, goals.__contains__, successors, algo="bfs").plan[0] if goals else None

    def goals(self, frontier):
        return list(filter(self.is_safe, frontier))


class Logical(GoalBased):
    """It steps only where it has proved that there is neither a pit nor the wumpus."""

    def __init__(self):
        super().__init__()
        self.knowledge = KnowledgeBase()

    def step(self, here, breeze, stench):
        if here not in self.signs:
            self.knowledge.tell(f"~{fact('Pit', here)} & ~{fact('Wumpus', here)}")
            for cause, is_sensed in (("Pit", breeze), ("Wumpus", stench)):
                nearby = " | ".join(fact(cause, square) for square in BESIDE[here])
                self.knowledge.tell(nearby if is_sensed else f"~({nearby})")
            if stench:  # There is only one wumpus.
                afar = (square for square in SQUARES if square not in BESIDE[here])
                self.knowledge.tell(*(f"~{fact('Wumpus', square)}" for square in afar))
        return super().step(here, breeze, stench)

    def is_safe(self, square, explain=False):
        question = f"~{fact('Pit', square)} & ~{fact('Wumpus', square)}"
        return self.knowledge.ask(question, explain=explain)


class UtilityBased(GoalBased):
    """It works out the odds of death, and takes a risk if the chance of gold outweighs it."""

    def goals(self, frontier):
        risks = {square: self.risk(square, frontier) for square in frontier}
        least, gold_odds = min(risks.values(), default=1), 1 / max(1, 16 - len(self.signs))
        is_worth_it = least < (1 - least) * min(1, 3 * gold_odds)  # A step opens up about three.
        return [square for square in frontier if risks[square] == least and is_worth_it]

    def risk(self, square, frontier):
        dens = [at for at in SQUARES if at not in self.signs and self.explains({at}, 1)]
        weights = {False: 0, True: 0}
        for flags in itertools.product((False, True), repeat=len(frontier)):
            if self.explains(pits := set(itertools.compress(frontier, flags)), 0):
                weights[square in pits] += (PIT_ODDS / (1 - PIT_ODDS)) ** len(pits)
        return 1 - weights[False] / sum(weights.values()) * (1 - (square in dens) / len(dens))

    def explains(self, causes, sense):
        return all(own[sense] != causes.isdisjoint(BESIDE[at]) for at, own in self.signs.items())


class Learning(GoalBased):
    """It is told no rules. It learns which signs beside a square have meant death."""

    def __init__(self, deaths, tries):
        super().__init__()
        self.deaths, self.tries, self.latest = deaths, tries, None

    def choose(self, here):
        if self.latest:  # It was counted as a death, until it turned out not to be.
            self.deaths[self.latest] -= 1
        to = super().choose(here)
        self.latest = to and to not in self.signs and self.looks(to)
        if self.latest:
            self.deaths[self.latest] += 1
            self.tries[self.latest] += 1
        return to

    def is_safe(self, square):
        return self.deaths[self.looks(square)] <= 0.2 * self.tries[self.looks(square)] + 2

    def looks(self, square):
        return frozenset(self.signs[other] for other in BESIDE[square] if other in self.signs)


def fact(name, square):
    return f"{name}_{square[0]}_{square[1]}"


def tournament(caves=100, lessons=300):
    """Each kind's score and ending in each cave. The learner practises in other caves first."""
    experience = defaultdict(int), defaultdict(int)
    for seed in range(caves, caves + lessons):
        explore(Learning(*experience), seed)
    kinds = {kind.__name__: kind for kind in (Reflex, ModelBased, GoalBased, Logical, UtilityBased)}
    kinds["Learning"] = lambda: Learning(*(counts.copy() for counts in experience))
    return {name: [explore(new(), seed) for seed in range(caves)] for name, new in kinds.items()}


if __name__ == "__main__":
    print(f"{'Agent':14}{'Score':>6}{'Gold':>6}{'Died':>6}   in 100 caves")
    for name, results in tournament().items():
        scores, endings = zip(*results, strict=True)
        print(f"{name:14}{mean(scores):6.0f}{endings.count('rich'):6}{endings.count('died'):6}")
    agent = Logical()
    for percept in ((1, 1), False, False), ((2, 1), True, False), ((1, 2), False, True):
        agent.step(*percept)
    print("\nWith a breeze at 2,1 and a stench at 1,2, is 2,2 safe?")
    print(proof := agent.is_safe((2, 2), explain=True))
    print("Solved." if proof else "Not solved.")
