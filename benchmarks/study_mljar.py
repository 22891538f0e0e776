"""mljar-supervised's Explain mode on one table. Prints one JSON line.

python study_mljar.py FILE TARGET TEST_ROWS.json
"""

import json
import sys
from pathlib import Path

import pandas as pd
from supervised import AutoML

if __name__ == "__main__":
    file, target, rows = sys.argv[1:]
    table = pd.read_csv(file)
    is_test = table.index.isin(json.loads(Path(rows).read_text()))
    x, y = table.drop(columns=target), table[target]
    model = AutoML(mode="Explain", eval_metric="accuracy", verbose=0).fit(x[~is_test], y[~is_test])
    print(json.dumps({"score": float((model.predict(x[is_test]) == y[is_test]).mean())}))
