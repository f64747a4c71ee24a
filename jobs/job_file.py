"""Job files: a command's options, stated in TOML. Flags override them."""

import difflib
import tomllib
from pathlib import Path
from typing import Annotated, Any, get_type_hints

from typer import Context, Option

from ..pipelines.errors import UsageError

MOST_BYTES = 1 << 20


def take_defaults(context: Context, file: str | None) -> None:
    if file is None:
        return
    # Each key is an option's own name, so that the two cannot drift apart.
    names = {
        parameter.opts[0].removeprefix("--").lower(): str(parameter.name)
        for parameter in context.command.params
        if parameter.name != "job"
    }
    types = get_type_hints(context.command.callback)
    context.default_map = {}
    for written, value in read(file).items():
        if (key := written.replace("_", "-")) not in names:
            close = difflib.get_close_matches(key.lower(), names, 1)
            hint = f"Did you mean {close[0]}?" if close else "Keys are the options' names."
            raise UsageError(f"{file} has an unknown key, {written}. {hint}")
        if names[key] in context.default_map:
            raise UsageError(f"{file} states {key} twice.")
        if key == "threshold" and isinstance(value, dict):
            value = [f"{name}={limit}" for name, limit in value.items()]
        context.default_map[names[key]] = checked(value, types[names[key]], f"{written} in {file}")


def read(file: str) -> dict[str, Any]:
    try:
        with Path(file).expanduser().open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
        if len(content) > MOST_BYTES:
            raise UsageError(f"{file} is over 1 MiB, so it is no job file.")
        return tomllib.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise UsageError(f"Cannot read the job file {file}: {error.strerror}.") from error
    except ValueError as error:
        raise UsageError(f"The job file {file} is not TOML: {error}") from error


def checked(value: Any, kind: Any, what: str) -> Any:
    from pydantic import TypeAdapter, ValidationError

    try:
        return TypeAdapter(kind).validate_python(value, strict=True)
    except ValidationError as error:
        raise UsageError(f"{what} is {value!r}. {error.errors()[0]['msg']}.") from None


JobFile = Annotated[
    str | None,
    Option(
        metavar="FILE",
        help="A TOML file of these options. Flags override it.",
        is_eager=True,
        callback=take_defaults,
    ),
]
