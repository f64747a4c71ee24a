"""`seasift models`"""

import json
from dataclasses import asdict
from typing import Annotated

import typer
from typer import Argument, Option

app = typer.Typer(help="List, inspect and alias the models in MLflow's registry.")

Model = Annotated[str, Argument(help="NAME/VERSION or NAME@ALIAS, with or without models:/.")]


@app.callback(invoke_without_command=True)
def by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        versions()


@app.command("list")
def versions(
    name: Annotated[str | None, Argument(help="Only the versions of this model.")] = None,
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Every registered version, with its aliases and validation figures."""
    from ..pipelines.evaluation.display import print_text, table
    from ..pipelines.registry import Registry

    registry = Registry()
    found = registry.versions(name)
    if as_json:
        print(json.dumps([asdict(version) for version in found], indent=2))
    elif found:
        header = ["Model", "Aliases", "Kind", "Recipe", "Validation", "Registered"]
        rows = [
            [
                f"{v.name}/{v.number}",
                ", ".join(v.aliases),
                v.kind,
                v.recipe,
                v.validation,
                v.created,
            ]
            for v in found
        ]
        print_text(table(str(registry), header, rows))
    else:
        print(f"Nothing found at {registry}. `seasift train --register NAME` adds a model.")


@app.command()
def show(model: Model) -> None:
    """One version as JSON, with its network, its settings and its data's fingerprint."""
    from ..pipelines.registry import Registry

    registry = Registry()
    version = registry.resolve(model)
    weights = registry.download(version)
    about = {"network": weights.config, "provenance": weights.provenance}
    print(json.dumps(asdict(version) | about, indent=2))


@app.command()
def alias(model: Model, alias: Annotated[str, Argument(help="Such as `champion`.")]) -> None:
    """Point an alias at a version."""
    from ..pipelines.registry import Registry

    version = Registry().set_alias(model, alias)
    print(f"models:/{version.name}@{alias} is now {version.uri}.")


@app.command()
def export(model: Model, to: Annotated[str, Argument(help="A new file's path or URL.")]) -> None:
    """Copy a version's weights to a file, for a machine that cannot reach the registry."""
    from ..pipelines.registry import Registry

    print(f"Wrote {Registry().export(model, to).uri} to {to}.")
