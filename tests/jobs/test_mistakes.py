"""Mistakes in training, evaluating and the registry are refused without the slow imports."""

import json
import subprocess
import sys

from training_sets import write_opinions, write_pairs

MISTAKES = {
    "train enhancer --data nowhere": "has no input/ or reference/",
    "train enhancer --data . --epochs 0": "--epochs is 0",
    "train enhancer --data . --recipe papr": "no-fused-loss, no-physical-model, paper",
    "train enhancer --data . --recipe absent.toml": "a .toml file that exists",
    "train enhancer --data . --register a/b": "cannot name a model",
    "train enhancer --data . --start-from absent": "does not exist",
    "train enhancer --data . --decomposer x": "Drop --decomposer",
    "train enhancer --data . --out labels.csv": "is a file",
    "train scorer --data . --decomposer labels.csv": "not a whole safetensors file",
    "evaluate enhancer --data . --model absent": "does not exist",
    "evaluate enhancer --data . --folds 2 --recipe papr": "Cannot use the recipe papr",
    "evaluate scorer --data . --model models:/reef": "Write models:/NAME/VERSION",
    "evaluate scorer --data . --split test": "No row has the split",
    "compare input nowhere": "holds no pictures",
    "compare input reference --scorer absent": "does not exist",
    "models list a/b": "cannot name a model",
    "models show reef": "Write models:/NAME/VERSION",
    "models alias reef/1 latest": "cannot be an alias",
    "models export reef/1 labels.csv": "exists already",
}

SCRIPT = """
import json, sys
sys.modules.update(dict.fromkeys(["torch", "ray", "mlflow", "matplotlib", "scipy.stats"]))
from seasift.jobs.app import app
from seasift.pipelines import UsageError
for call in sys.argv[1:]:
    try:
        app(call.split(), standalone_mode=False)
    except UsageError as error:
        print(json.dumps(str(error)))
"""


def test_each_mistake_is_named_without_torch_ray_or_mlflow(tmp_path):
    write_opinions(write_pairs(tmp_path, 3), 3)
    command = [sys.executable, "-c", SCRIPT, *MISTAKES]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    for cause, line in zip(MISTAKES.values(), result.stdout.splitlines(), strict=True):
        assert cause in json.loads(line)
