"""The commands that have no benchmark of their own, from a cold start: python commands.py CORPUS"""

import sys
import tempfile
from pathlib import Path

from timing import SEASIFT, timed


def main(corpus):
    pairs, labels = corpus / "pairs/uieb/test", corpus / "survey/towed-labels.csv"
    with tempfile.TemporaryDirectory() as folder:
        for arguments in (
            ["--help"],
            ["demo"],
            ["evaluate", "enhancer", "--data", pairs],
            ["evaluate", "scorer", "--data", corpus / "scores/uwiqa"],
            ["evaluate", "verdicts", "--data", labels],
            ["compare", pairs / "input", pairs / "reference"],
            ["models", "list"],
        ):
            name = " ".join(word for word in arguments[:2] if isinstance(word, str))
            print(f"{name:20}{timed([SEASIFT, *arguments], cwd=folder).seconds:6.1f} s", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
