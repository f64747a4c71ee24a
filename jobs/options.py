"""Options that several commands share."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from ..pipelines.errors import UsageError

if TYPE_CHECKING:
    from ..pipelines.storage import Location

BUCKETS = "Buckets"
IN_BUCKET = ("s3://", "s3a://")

OutEndpoint = Annotated[
    str | None, Option(metavar="URL", help="The S3 server of OUT.", rich_help_panel=BUCKETS)
]
OutProfile = Annotated[
    str | None, Option(metavar="NAME", help="The AWS profile for OUT.", rich_help_panel=BUCKETS)
]
SourceEndpoint = Annotated[
    str | None, Option(metavar="URL", help="The S3 server of SOURCE.", rich_help_panel=BUCKETS)
]
SourceProfile = Annotated[
    str | None, Option(metavar="NAME", help="The AWS profile for SOURCE.", rich_help_panel=BUCKETS)
]
MovedSource = Annotated[
    str | None, Option("--source", metavar="SOURCE", help="The originals, if they have moved.")
]
Anonymous = Annotated[
    bool, Option("--anonymous", help="Read SOURCE with no credentials.", rich_help_panel=BUCKETS)
]

Access = tuple[str | None, str | None, bool]
"""An endpoint, a profile, and whether to do without credentials."""


def option(panel: str | None, help: str, *names: str, metavar: str | None = None) -> Any:
    return Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def located(
    address: str, endpoint: str | None, profile: str | None, anonymous: bool = False
) -> Location:
    from ..pipelines.storage import Location

    given = {"endpoint_url": endpoint, "profile": profile, "anon": anonymous}
    options = {name: value for name, value in given.items() if value}
    if options and not address.startswith(IN_BUCKET):
        raise UsageError(
            f"An endpoint, a profile and --anonymous are for s3:// URLs, not {address}."
        )
    return Location.of(address, **options)


def originals(results: Location, source: str | None, access: Access) -> Location | None:
    """None if they are to be read where the run found them, with no credentials of their own."""
    from ..pipelines.results.manifest import Manifest

    if not (source or any(access)):
        return None
    return located(source or Manifest.of(results).source, *access)
