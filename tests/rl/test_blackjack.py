import math
from functools import cache

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from gumption import blackjack, train
from gumption.rl.blackjack import rules
from gumption.rl.blackjack.exact import blackjack_model
from gumption.rl.blackjack.sheets import as_sheet, differences
from gumption.rl.tabular.learning import Tally, new_learner, practise
from gumption.rl.tabular.settings import LEARNERS, LearnerSettings

ENV = "gumption/Blackjack-v0"


def count(cards):
    is_soft = 1 in cards and sum(cards) <= 11
    return sum(cards) + 10 * is_soft, is_soft


def draws(*out):
    left = {card: 4 + 12 * (card == 10) - out.count(card) for card in range(1, 11)}
    return [(card, number / (52 - len(out))) for card, number in left.items() if number]


def value_card_by_card(hits, shown):
    """A plain recursion over every card, given the dealer's first."""

    @cache
    def dealer(hand, own):
        (mine, _), (theirs, _) = count(hand), count(own)
        if theirs >= 17:
            return 1 if theirs > 21 else (mine > theirs) - (mine < theirs)
        return sum(p * dealer(hand, tuple(sorted((*own, card)))) for card, p in draws(*hand, *own))

    @cache
    def player(hand):
        total, is_soft = count(hand)
        if total > 21:
            return -1
        if total >= 12 and not hits[total, shown, int(is_soft)]:
            return dealer(hand, (shown,))
        return sum(p * player(tuple(sorted((*hand, card)))) for card, p in draws(*hand, shown))

    return player(())


@pytest.mark.parametrize("shown", [1, 6, 10])
def test_exact_values_equal_a_plain_recursion(shown):
    model, hits = blackjack_model(), np.random.default_rng(shown).random(rules.SHAPE) < 0.3
    rewards, onward = model.mdp.under(hits.ravel().astype(int)[model.observed])
    start = model.start * (model.observed // 2 % 11 == shown)
    value = start @ model.settled(lambda values: rewards + onward @ values) / start.sum()
    assert value == pytest.approx(value_card_by_card(hits, shown), abs=1e-12)


def test_the_best_policy_is_the_familiar_one_and_no_change_betters_it():
    model = blackjack_model()
    hits = model.best_actions.reshape(rules.SHAPE)
    first_stands = [
        [next(s for s in range(12, 22) if not hits[s, card, soft]) for card in range(2, 11)]
        for soft in (0, 1)
    ]
    assert first_stands == [[13, 13, 12, 12, 12, 17, 17, 17, 17], [18] * 7 + [19, 19]]
    for state in np.unique(model.observed):
        changed = model.best_actions ^ (np.arange(model.observations) == state)
        assert model.value(changed) < model.best
    assert (model.start.sum(), len(np.unique(model.observed))) == (pytest.approx(1), 200)


def test_dealt_rounds_agree_with_the_exact_value():
    model, rounds = blackjack_model(), 4_000_000
    frozen = LearnerSettings(epsilon=0, learning_rate=1e-300)
    learner = new_learner("sarsa", frozen, (model.observations, 2), rules.LONGEST_ROUND, seed=1)
    learner.cells["value"] = np.eye(2)[model.best_actions]
    tally = practise(rules.new_round(), learner, Tally(0, 0), rounds, 2**62)
    assert tally.total_reward / rounds == pytest.approx(model.best, abs=3.5 / math.sqrt(rounds))


def test_the_environment_keeps_to_gymnasiums_interface_and_never_asks_below_twelve():
    env = gym.make(ENV)
    check_env(env.unwrapped, skip_render_check=True)
    firsts = {env.reset(seed=seed)[0] for seed in range(3000)}
    assert {total for total, _, _ in firsts} == set(range(12, 22))
    assert {dealer for _, dealer, _ in firsts} == set(range(1, 11))


@pytest.mark.parametrize("algo", LEARNERS)
def test_the_defaults_come_within_a_fifth_of_a_percent(algo):
    result = train(ENV, algo, report=algo == "mc")
    assert 0 <= result.to_json()["exact"]["gap"] < 0.002
    assert result.conduct.exact.value <= result.conduct.exact.best + 1e-12
    assert not result.flags


def test_planning_finds_the_best_policy():
    table = train(ENV, "value-iteration").agent.table
    assert (differences(table).sum(), as_sheet(table.values).shape) == (0, (20, 10, 2))


def test_the_study():
    study = blackjack(episodes=20_000, seeds=2)
    records = {record["name"]: record for record in study.to_json()["configurations"]}
    assert len(records) == 13
    assert {r["wins"] + r["draws"] + r["losses"] for r in records.values()} == {4000}
    assert (
        records["mc exploring starts"]["unvisited_pairs"] < records["mc ε=1/k"]["unvisited_pairs"]
    )
    assert records["mc exploring starts"]["dealer_advantage"] > 0.25  # It begins at random.
    assert len((study.run / "values.csv").read_text(encoding="utf-8").splitlines()) == 1 + 13 * 200
    assert {"strategies", "visits", "outcomes"} < {file.stem for file in study.run.glob("*.png")}
