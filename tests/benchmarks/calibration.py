"""Is the stated cost true? python calibration.py [SURVEYS]

Each invented survey has 10,000 frames and a marker whose wish for every one of them is known. The
wish follows the verdict, one measure, a mood that drifts along the dive, and chance. The mood also
shows in the embedding, so that neighbours give each other away.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

sys.path.append(str(Path(__file__).parents[1]))  # the tests' own parts

from invented import invented_rows, store
from marking import kept_by, offered

from seasift.pipelines import calibrate
from seasift.pipelines.results.schema import MEASURES

FRAMES = 10_000
LIKING = {"keep": 2, "review": 0.5, "reject": -3}


def trial(seed, folder):
    """The stated cost, and the true shares lost and removed."""
    random = np.random.default_rng([seed, 1])
    drift = gaussian_filter1d(random.normal(size=(FRAMES, 32)), 20, axis=0)
    drift /= drift.std()
    keys = [f"{seed}/{number:05}.jpg" for number in range(FRAMES)]
    rows = invented_rows(FRAMES, seed=seed, key=keys, embedding=list(drift))
    liking = np.array([LIKING[verdict] for verdict in rows["verdict"].to_pylist()])
    liking += 8 * (rows[MEASURES[0]].to_numpy() - 0.5) + drift[:, 0]
    wanted = liking + random.logistic(size=FRAMES) / 2 > 0

    wish = dict(zip(keys, wanted, strict=True))
    marks = folder / "marks.csv"
    marks.write_text("file,usable\n" + "".join(f"{key},{wish[key]}\n" for key in offered(rows)))
    calibration = calibrate(store(folder / "out", rows), marks)
    rejected = ~kept_by(calibration, rows)
    return calibration.cost, {"lost": rejected[wanted].mean(), "removed": rejected[~wanted].mean()}


def main(surveys=100):
    trials = []
    for seed in range(surveys):
        with tempfile.TemporaryDirectory() as folder:
            trials.append(trial(seed, Path(folder)))
    for name in ("lost", "removed"):
        pairs = [(getattr(cost, name), truth[name]) for cost, truth in trials]
        stated, true = np.mean([(share.value, truth) for share, truth in pairs], axis=0)
        held = sum(share.low <= truth <= share.high for share, truth in pairs)
        print(f"{name}: stated {stated:.1%}, true {true:.1%}; inside in {held} of {surveys}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
