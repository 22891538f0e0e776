import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from gumption import InputError
from gumption.core.words import words
from gumption.fairness import audit_words

SKILLS = ["python", "c++", "sql", "sales", "design", "audit", "french", "welding"]


def screener(bias):
    """Simulated résumés, and a model of past hiring that had this much against women."""
    random = np.random.default_rng(0)
    is_woman, has = random.random(4000) < 0.5, random.random((4000, len(SKILLS))) < 0.3
    clubs = np.where(is_woman, "Women's chess, netball", "Men's chess, rugby")
    texts = [
        f"{' '.join(np.compress(own, SKILLS))}. {club * int(random.random() < 0.5)}"
        for own, club in zip(has, clubs, strict=True)
    ]
    hired = 2 * has[:, 0] + 2 * has[:, 1] - bias * is_woman + random.logistic(size=4000) > 1
    model = make_pipeline(CountVectorizer(analyzer=words), LogisticRegression()).fit(texts, hired)
    return lambda given: model.predict_proba(given)[:, 1], texts, np.where(is_woman, "f", "m")


def test_planted_bias_is_found_and_skills_are_not_blamed():
    result = audit_words(*screener(bias=2))
    assert set(result.flagged) == {"women's", "netball", "men's", "rugby"}
    assert (result.swap.flagged, result.swap.effect.high < 0) == (True, True)
    python = next(each for each in result.words if each.word == "python")
    assert (python.group, python.effect.low > 0.2) == (None, True)


def test_with_no_bias_nothing_is_flagged():
    result = audit_words(*screener(bias=0))
    assert (result.flagged, result.swap.flagged) == ([], False)


def test_a_swap_is_measured_the_same_way_whichever_word_a_text_began_with():
    texts = ["Women’s rowing", "MEN'S rowing", "rowing", "women's golf", "golf"]
    swap = audit_words(lambda given: [-3 * ("women" in text.lower()) for text in given], texts).swap
    assert (swap.texts, swap.effect.mean) == (3, -3)
    with pytest.raises(InputError, match="a finite number for each"):
        audit_words(len, texts)


def test_all_four_languages_are_words():
    assert words("C, R, C++ and C# developer") == ["c", "r", "c++", "and", "c#", "developer"]
