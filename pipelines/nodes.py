"""What the machines of a cluster have, and whether they can do the work. Needs a running Ray."""

from collections.abc import Callable, Mapping, Sequence
from importlib import metadata
from pathlib import Path
from socket import gethostname
from typing import Any, Literal

import ray
from ray.exceptions import RayError, RayTaskError
from ray.util.placement_group import placement_group, remove_placement_group

from .errors import RunError, UsageError

Resources = Mapping[str, float]
Check = Callable[[], str | None]
"""Gives what is wrong with the machine that it runs on."""

CHECK_SECONDS = 120


def nodes_with(needs: Resources) -> dict[str, Resources]:
    """All the resources of each live node that has these, by its id."""
    return {
        node["NodeID"]: node["Resources"]
        for node in ray.nodes()
        if node["Alive"] and all(node["Resources"].get(k, 0) >= v for k, v in needs.items())
    }


def await_nodes(kind: Literal["CPU", "GPU"], count: int, seconds: float) -> None:
    """Wait until the cluster has that many. Asking for them is what makes an autoscaler act."""

    def there() -> float:
        return ray.cluster_resources().get(kind, 0)

    if there() >= count:
        return
    demand = placement_group([{kind: 1}] * count)
    try:
        demand.wait(seconds)
    finally:
        remove_placement_group(demand)
    if there() < count:
        raise RunError(
            f"After {seconds:g} s the cluster has {there():g} of the {count} {kind}s needed. "
            "Change --device or --workers, or raise --wait if nodes are on their way."
        )


def fitness(paths: Mapping[str, Sequence[str]]) -> Check:
    """`paths` gives, for each local place that workers need, files of which they must see one."""
    wanted = metadata.version("seasift")

    # Ray sends a nested function whole, so it runs even where seasift is missing.
    def check() -> str | None:
        found = next((one.version for one in metadata.distributions(name="seasift")), None)
        if found != wanted:
            has = f"seasift {found}" if found else "no seasift"
            return f"The node {gethostname()} has {has}. Install seasift {wanted} on every node."
        for place, files in paths.items():
            if not any(Path(file).exists() for file in files):
                return (
                    f"The node {gethostname()} cannot see {place}. "
                    "Use a bucket, or a disk that every node mounts at that path."
                )
        return None

    return check


def check_nodes(check: Check) -> None:
    """Raise UsageError if a node that takes work fails the check."""
    task: Any = ray.remote(num_cpus=0, max_retries=0)(check)
    answers = [
        task.options(label_selector={"ray.io/node-id": node}).remote()
        for node in nodes_with({"CPU": 1})
    ]
    answered, silent = ray.wait(answers, num_returns=len(answers), timeout=CHECK_SECONDS)
    for answer in silent:
        ray.cancel(answer)
    for answer in answered:
        try:
            problem = ray.get(answer)
        except RayTaskError as error:
            raise RunError(f"A node could not be checked: {error.cause!r}") from error
        except RayError:  # nodes may leave at any time
            continue
        if problem:
            raise UsageError(problem)
