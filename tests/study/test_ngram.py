import math
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gumption import InputError
from gumption.study import ngram
from gumption.study.language import model as language
from gumption.study.language.model import SMOOTHINGS, NgramModel

texts = st.lists(
    st.lists(st.sampled_from("abcde"), min_size=1, max_size=8), min_size=1, max_size=25
)


def kneser_ney(sentences, order, context, word):
    """Straight from the definition."""
    padded = [("<s>",) * (order - 1) + (*each, "</s>") for each in sentences]
    grams = Counter(s[i : i + order] for s in padded for i in range(len(s) - order + 1))
    chance = 1 / (len({word for each in sentences for word in each}) + 2)
    for length in range(1, order + 1):
        counts = Counter()
        if length == order:
            counts = grams
        else:
            for longer in {gram[-length - 1 :] for gram in grams}:
                counts[longer[1:]] += longer[1] != "<s>"
            for gram, times in grams.items():
                counts[gram[-length:]] += times * (gram[-length] == "<s>")
        discounts = language._discounts(np.array(list(counts.values())))
        before = context[len(context) - length + 1 :]
        following = {gram[-1]: n for gram, n in counts.items() if gram[:-1] == before}
        if total := sum(following.values()):
            own, freed = (
                following.get(word, 0),
                sum(discounts[min(n, 3)] for n in following.values()),
            )
            chance = (own - discounts[min(own, 3)] + freed * chance) / total
    return chance


@given(texts, st.lists(st.sampled_from("abcz"), min_size=1, max_size=5), st.integers(1, 4))
def test_chances_follow_the_definition(sentences, test, order):
    padded = ("<s>",) * (order - 1) + (*test, "</s>")
    grams = (padded[i : i + order] for i in range(len(test) + 1))
    wanted = [kneser_ney(sentences, order, gram[:-1], gram[-1]) for gram in grams]
    found = NgramModel(sentences, order, "kneser-ney").log_chances([test, test])
    assert np.exp(found) == pytest.approx(2 * wanted)


@given(
    texts,
    st.lists(st.sampled_from("abz"), max_size=4),
    st.integers(1, 4),
    st.sampled_from(SMOOTHINGS),
)
def test_the_next_words_chances_add_up_to_one(sentences, before, order, smoothing):
    chances = NgramModel(sentences, order, smoothing).next_chances(before)
    assert (chances.sum(), chances[1:].min() > 0) == (pytest.approx(1), True)


def test_add_one_by_hand():
    # There are four outcomes: a, b, the end and an unseen word.
    result = ngram(["a b", "a"], 2, ["a b"], smoothing="laplace", report=False)
    assert result.perplexity == pytest.approx((3 / 6 * 2 / 6 * 2 / 5) ** (-1 / 3))


def test_discounts_by_hand():
    counts = np.repeat([1, 2, 3, 4], [100, 50, 20, 10])
    assert language._discounts(counts) == pytest.approx([0, 0.5, 1.4, 2])


def test_a_file_gives_suggestions_and_a_finite_perplexity_on_unseen_words():
    Path("train.txt").write_text("The cat sat. The cat sat down! The cat ran.\n" * 4)
    Path("test.csv").write_text("id;text\n1;Quite new words\n2;the dog")
    result = ngram("train.txt", 3, "test.csv", after="THE cat", out="run")
    assert (math.isfinite(result.perplexity), result.unseen_share) == (True, 0.8)
    assert list(result.to_json()["suggestions"]["THE cat"])[:2] == ["sat", "ran"]
    assert result.model.commonest(2, 2) == [("the cat", 12), ("cat sat", 8)]
    assert ngram("train.txt", report=False).perplexity < 3
    with pytest.raises(InputError, match="no words"):
        ngram(["?!"])
