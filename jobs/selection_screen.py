"""How a selection accounts for itself."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .screen import say

if TYPE_CHECKING:
    from ..pipelines.curation.selection.account import Group, Selection

MOST_GROUPS, MOST_GAPS = 20, 5


def show_selection(selection: Selection) -> None:
    width = len(f"{selection.frames:,}") + 2
    say(f"{selection.frames:>{width},}  frames")
    for rule, count in selection.removed.items():
        say(f"{-count:>{width},}  {rule}")
    say(f"{selection.selected:>{width},}  selected")
    if matched := selection.matched:
        say(
            f"\nNavigation: {matched['name']:,} frames matched by name, {matched['time']:,} by "
            f"time, {matched['none']:,} unmatched."
        )
    for column, groups in selection.retention.items():
        show_retention(column, groups)
    say("")
    for gap in selection.gaps[:MOST_GAPS]:
        say(
            f"Warning: a gap of {gap.frames:,} frames in {gap.dive}, from {gap.first} to "
            f"{gap.last} (mostly {gap.cause})."
        )
    if selection.gap_count > MOST_GAPS:
        say(f"Warning: {selection.gap_count - MOST_GAPS:,} shorter gaps as well.")
    for warning in selection.warnings:
        say(f"Warning: {warning}")
    for note in selection.notes:
        say(note)
    say(
        f"Wrote {', '.join(selection.written)}"
        if selection.written
        else "Nothing written: no --to."
    )


def show_retention(column: str, groups: list[Group]) -> None:
    if len(groups) > MOST_GROUPS:
        column += f" (the {MOST_GROUPS} lowest of {len(groups):,}; --json has all)"
        groups = sorted(groups, key=lambda group: group.selected / group.frames)[:MOST_GROUPS]
    say(f"\nRetention by {column}")
    width = max((len(group.name) for group in groups), default=0)
    for group in groups:
        share = group.selected / group.frames
        say(f"  {group.name:<{width}}  {share:>4.0%}  {group.selected:,} of {group.frames:,}")
