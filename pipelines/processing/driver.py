"""A run from end to end: list, compare, process, publish."""

import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import asdict, replace
from datetime import UTC, datetime

from ..cluster import cluster
from ..curation.report.command import report_on_run
from ..database import Database, database
from ..errors import RunError, SeasiftError, UsageError
from ..results import containers
from ..results.admission import admit
from ..results.journal import Journal
from ..results.layout import IN_HAND, REPORT, STAGING
from ..results.lease import leased
from ..results.manifest import Manifest
from ..results.progress import Progress
from ..results.publishing import publish
from ..results.table import Table
from ..results.totals import COUNTED, add_up
from ..settings import Settings
from ..sources.frames import Reading
from ..sources.names import KINDS
from ..sources.source import Source
from ..storage import Location, stopping_on_storage_errors
from . import sampling, upkeep
from .inventory import Backlog, Inventory
from .job import Job
from .publisher import Publisher, publish_finished
from .summary import Summary
from .units import Ledger


class Driver:
    def __init__(
        self,
        source: Location,
        out: Location,
        settings: Settings,
        on_progress: Callable[[Progress], None],
    ) -> None:
        self.started = time.monotonic()
        self.source, self.out = Source.open(source), out
        self.settings, self.on_progress = settings, on_progress
        self.admission = admit(source, out, settings)
        self.progress, self.errors, self.estimate = Progress(), 0, None

    def run(self) -> Summary:
        with database() as db:
            # A first run lists before it writes, so that a wrong SOURCE leaves nothing behind.
            inventory = None if self.admission.earlier else self.listed(db)
            with leased(self.out) as lease:
                journal = Journal(lease)
                self.admission.store(journal)
                inventory = inventory or self.listed(db)
                manifest = self.catch_up(journal, inventory)
        if unlisted := inventory.unlisted:
            more = f" and {len(unlisted) - 3} more" if len(unlisted) > 3 else ""
            raise RunError(f"Cannot list {', '.join(unlisted[:3])}{more}. The rest has been done.")
        seconds = time.monotonic() - self.started
        return Summary(
            str(self.out),
            self.progress.frames,
            self.errors,
            seconds,
            self.progress.rate,
            manifest.totals,
            manifest.skipped,
            self.admission.notes,
            self.estimate,
        )

    def listed(self, db: Database) -> Inventory:
        with stopping_on_storage_errors(f"list {self.source.location}"):
            inventory = Inventory(db, self.source, self.out, self.settings)
        # An unmounted disk looks like this too, and must not mark every row as gone.
        if not inventory.holds_frames() and not inventory.unlisted:
            raise UsageError(
                f"{self.source.location} holds no frames, or names none that is there. "
                f"seasift reads {', '.join(sorted(KINDS))}."
            )
        return inventory

    def catch_up(self, journal: Journal, inventory: Inventory) -> Manifest:
        manifest, earlier, settings = self.admission.manifest, self.admission.earlier, self.settings
        unchanged = manifest == earlier and manifest.settled == inventory.digest()
        if not unchanged or settings.retry_errors:
            publish(journal)
            if settings.moved:
                upkeep.follow_move(journal, inventory.moves())
            upkeep.relabel(journal, earlier, replace(manifest, finished_at=None, settled=None))

            backlog = inventory.compare()
            upkeep.mark_presence(journal, inventory.presence_changes())
            if backlog.weight:
                self.process(journal, inventory, backlog)
            inventory.db.close()  # the report needs the memory
            manifest = self.closed(journal, inventory)
        if not (settings.sample or inventory.unlisted):
            manifest = replace(
                manifest, finished_at=datetime.now(UTC).isoformat(timespec="seconds")
            )
        # Before the manifest, so that a run stopped in between leaves no stale report for good.
        if not unchanged or settings.retry_errors or not (self.out / REPORT).exists():
            report_on_run(journal, self.source.location, manifest)
        manifest.write(journal)
        return manifest

    def closed(self, journal: Journal, inventory: Inventory) -> Manifest:
        for folder in (STAGING, IN_HAND):
            journal.clear(folder)
        totals = add_up(Table(self.out).scan(COUNTED))
        if not totals.frames and str(inventory.filter):
            raise UsageError(f"No frame of {self.source.location} passes --include and --exclude.")
        skipped: Counter[str] = inventory.skipped + containers.skipped_inside(self.out)
        # An error in filling in an image leaves no trace in the table: the frame's good row wins.
        due = {"all": totals.frames - totals.errors, "kept": totals.keep + totals.review}
        unfilled = self.errors and totals.images < due.get(self.settings.images, 0)
        left_over = self.settings.sample or inventory.unlisted or totals.retries or unfilled
        return replace(
            self.admission.manifest,
            totals=totals,
            skipped=dict(skipped.most_common()),
            finished_at=None,
            settled=None if left_over else inventory.digest(),
        )

    def process(self, journal: Journal, inventory: Inventory, backlog: Backlog) -> None:
        settings = self.settings
        self.check_readable(inventory)
        reading = Reading(inventory.filter, settings.interval)
        manifest, contents = self.admission.manifest, self.admission.contents
        job = Job(
            self.source,
            reading,
            journal,
            manifest,
            contents,
            settings.images,
            settings.frame_timeout,
        )
        ledger = Ledger(self.source, reading, backlog.weight, workers=1)
        try:
            with cluster(settings.address):
                self.drive(job, ledger, inventory, backlog)
        except BaseException:
            # Finished work is safe in the journal. This lets it be read at once, if storage allows.
            with suppress(OSError, SeasiftError):
                publish(Journal(replace(journal.lease, out=replace(self.out, patience=0))))
            raise
        publish_finished(job, ledger.take_finished())

    def drive(self, job: Job, ledger: Ledger, inventory: Inventory, backlog: Backlog) -> None:
        from .pool import Pool

        pool = Pool.fitting(self.settings)
        ledger.workers, total = pool.workers, None if backlog.containers else backlog.images
        if self.settings.sample:
            pieces = list(
                sampling.sample(inventory, self.source, job.reading, self.settings.sample)
            )
            ledger.weight = sum(piece.weight for piece in pieces)
            total = total and len(pieces)
        else:
            pieces = ledger.cut(inventory.pieces())

        self.on_progress(Progress(total_frames=total))
        working_since = float("inf")
        reports = pool.process(job, ledger.units(pieces))
        with Publisher(job, ledger, on_cluster=pool.follows_nodes) as publisher, closing(reports):
            for report in reports:
                now = time.monotonic()
                working_since = min(working_since, now - report.seconds)
                ledger.enter(report)
                share = min(ledger.total.weight / max(ledger.weight, 1), 1)
                self.progress = Progress(ledger.total.frames, total, share, now - working_since)
                job.journal.lease.news = asdict(self.progress)
                self.on_progress(self.progress)
                publisher.start_if_due()
        self.errors = ledger.total.errors
        if ledger.open:
            raise RunError("Ray lost some of the work. Run again to finish it.")
        if self.settings.sample:
            self.estimate = sampling.estimate(ledger.total, backlog.weight, pool.workers)

    def check_readable(self, inventory: Inventory) -> None:
        """Leave to list but not to read would otherwise give an error row for every frame."""
        refusal = None
        for entry in inventory.probes:
            try:
                self.source.locate(entry.file).read(0, 1)
            except OSError as error:
                refusal = error if isinstance(error, PermissionError) else refusal
            else:
                return
        if refusal:
            with stopping_on_storage_errors(f"read the files in {self.source.location}"):
                raise refusal
