"""A simulated loan book, in which a lender who never sees sex leans on a column that shows it."""

import numpy as np
import pandas as pd


def loan_book(rows: int = 6000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    is_woman = random.random(rows) < 0.45
    income, debt = random.lognormal(10.5, 0.4, rows), random.beta(2, 5, rows)
    part_time = random.random(rows) < np.where(is_woman, 0.6, 0.1)
    soundness = 2 * (np.log(income) - 10.5) - 5 * (debt - 0.3) + 0.8
    return pd.DataFrame(
        {
            "sex": np.where(is_woman, "female", "male"),
            "region": random.choice(["north", "south", "islands"], rows, p=[0.55, 0.435, 0.015]),
            "income": income.round(-2),
            "debt_ratio": debt.round(2),
            "part_time": np.where(part_time, "yes", "no"),
            "approved": (soundness - 1.4 * part_time + random.normal(0, 0.4, rows) > 0.3) * 1,
            "repaid": (soundness + random.logistic(0, 0.6, rows) > 0) * 1,
        }
    )
