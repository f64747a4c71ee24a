"""infra/ against the real schemas and linters. Each check skips without its tool."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tomllib
from importlib.metadata import version
from pathlib import Path

import jsonschema
import pytest
import yaml
from typer.main import get_command

from seasift.jobs.app import app

INFRA = Path(__file__).parents[2] / "infra"
RAY_JOBS = ["run", "train"]


def passes(tool, *arguments):
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    if not (program := shutil.which(tool, path=path)):
        pytest.skip(f"needs {tool}")
    result = subprocess.run([program, *arguments], cwd=INFRA, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def manifests(name):
    return list(yaml.safe_load_all((INFRA / f"kubernetes/{name}.yaml").read_text()))


def validate(resource):
    pytest.importorskip("kubernetes_validate").validate(resource, "1.34", strict=True)


def test_the_dockerfile_passes_hadolint():
    passes("hadolint", "Dockerfile")


def test_the_slurm_script_passes_shellcheck():
    passes("shellcheck", "slurm.sh")


def test_the_compose_stack_fits_its_schema_and_is_published_on_loopback_only():
    services = yaml.safe_load((INFRA / "compose.yaml").read_text())["services"].values()
    assert all(port.startswith("127.0.0.1:") for service in services for port in service["ports"])
    passes("check-jsonschema", "--builtin-schema", "vendor.compose-spec", "compose.yaml")


def test_the_schedule_fits_the_kubernetes_schemas_and_forbids_overlap():
    assert manifests("nightly")[0]["spec"]["concurrencyPolicy"] == "Forbid"
    for resource in manifests("nightly"):
        validate(resource)


def test_the_kustomization_holds_the_files_that_the_pods_mount():
    built = {one["kind"]: one for one in yaml.safe_load_all(passes("kubectl", "kustomize", "."))}
    assert built["ConfigMap"]["metadata"]["name"] == "seasift-jobs"
    assert built["ConfigMap"]["data"].keys() == {"run.toml", "train.toml", "run.yaml"}


@pytest.mark.parametrize("name", RAY_JOBS)
def test_a_ray_job_has_valid_pods_a_token_and_the_installed_ray(name):
    cluster = manifests(name)[0]["spec"]["rayClusterSpec"]
    assert cluster["authOptions"] == {"mode": "token"}
    assert cluster["rayVersion"].split(".")[:2] == version("ray").split(".")[:2]
    for group in [cluster["headGroupSpec"], *cluster["workerGroupSpecs"]]:
        validate({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}} | group["template"])


@pytest.mark.parametrize("name", RAY_JOBS)
def test_a_ray_job_fits_kuberays_definition(name):
    if "KUBERAY_CRD" not in os.environ:
        pytest.skip("needs KubeRay's ray.io_rayjobs.yaml: set KUBERAY_CRD")

    def closed(schema):
        """Kubernetes drops unknown fields, so a misspelt one must fail here."""
        return schema | {"additionalProperties": False} if "properties" in schema else schema

    definition = yaml.safe_load(Path(os.environ["KUBERAY_CRD"]).read_text())
    (schema,) = [v["schema"] for v in definition["spec"]["versions"] if v["name"] == "v1"]
    strict = json.loads(json.dumps(schema["openAPIV3Schema"]), object_hook=closed)
    jsonschema.Draft7Validator(strict).validate(manifests(name)[0])


@pytest.mark.parametrize("name", RAY_JOBS)
def test_a_ray_jobs_entrypoint_and_job_file_make_a_valid_call(name):
    entrypoint = manifests(name)[0]["spec"]["entrypoint"]
    _, command, *flags = shlex.split(entrypoint.replace("/etc/seasift", str(INFRA / "jobs")))
    call = get_command(app).commands[command].make_context(command, flags).params
    stated = tomllib.loads((INFRA / f"jobs/{name}.toml").read_text())
    assert (call["out"], call["device"]) == (stated["out"], "cuda")
