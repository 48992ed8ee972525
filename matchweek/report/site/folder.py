"""Writing the site's folder, so that readers find whole pages and working links at every moment.

The folder may be a mount, a link or a web root that also holds the owner's files. So Matchweek keeps a list there of
the files that it wrote, with their hashes, and never replaces or removes any other file.
"""

import json
import os
import re
import shutil
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from matchweek.errors import MatchweekError
from matchweek.jobs import Runner, in_turn
from matchweek.report.site.deferred import Deferred, SiteFile, content_of
from matchweek.report.site.known_files import KnownFiles, hash_of

CONTENTS = ".matchweek-files"  # the list of files, as JSON: [digest, {path: hashes}]
DRAFTS = ".matchweek-drafts"
OWN_STYLE_SHEET = re.compile(rb'href="assets/site-[0-9a-f]{10}\.css"')
WRITERS = 16  # each file waits for the disk, and a file system saves those that wait together in one go
NAMES_SHOWN = 3

# The hashes that each of Matchweek's files may have, by path. During a write there are two: the old and the new.
Hashes = dict[str, list[str]]


class WritePlan(NamedTuple):
    changed: dict[str, bytes]  # the new content of each file that has to be written
    hashes: Hashes  # of all Matchweek's files afterwards
    in_the_way: list[str]  # the paths that the owner's files have taken


def is_current(site: Path, digest: str) -> bool:
    """Whether the last write had this digest and was completed, and none of its files has been removed since."""
    written_digest, hashes = _read_list(site / CONTENTS)
    return written_digest == digest and all((site / name).exists() for name in hashes)


def is_whole(site: Path) -> bool:
    """Whether the last write ran to its end, and none of its files has been removed since."""
    _digest, hashes = _read_list(site / CONTENTS)
    return bool(hashes) and all(len(hashes[name]) == 1 and (site / name).exists() for name in hashes)


def write(
    site: Path,
    files: Mapping[str, SiteFile],
    digest: str | None,
    cache: Path | None = None,
    run: Runner[bytes] = in_turn,
) -> None:
    """Write the site's files, remove those that it no longer has, and store `digest` for `is_current`.

    If one of the owner's files has a page's name, the other files are written and MatchweekError is raised.
    `cache` is as for `KnownFiles`. Without it every file is made, and read to see whether it has changed.
    `run` makes the deferred files.
    """
    known = KnownFiles(site, cache)
    ours = _own_files(site, files, known)
    plan = _plan(site, files, ours, known, run)
    _carry_out(site, plan, ours, digest)
    for name in ours.keys() - files.keys():
        known.remove(name)
    for name, (content_hash,) in plan.hashes.items():
        file = files[name]
        known.add(name, content_hash, file.inputs if isinstance(file, Deferred) else None)
    known.save()
    _refuse_files_in_the_way(site, plan)


def update(site: Path, files: Mapping[str, SiteFile]) -> None:
    """Write some of the files of a site that is current. The others and its digest stay as they are."""
    digest, listed = _read_list(site / CONTENTS)
    known = KnownFiles(site)
    ours = {name: hashes for name, hashes in listed.items() if name not in files or known.hash_on_disk(name) in hashes}
    plan = _plan(site, files, ours, known, in_turn)
    if plan.changed or plan.in_the_way:
        _carry_out(site, plan._replace(hashes=ours | plan.hashes), ours, digest)
    _refuse_files_in_the_way(site, plan)


def _carry_out(site: Path, plan: WritePlan, ours: Hashes, digest: str | None) -> None:
    """Write a plan's files and its list, and remove those of `ours` that it lacks.

    Nothing is replaced until every new file is on disk, and a page changes only once all that it links to is in place.
    """
    drafts = site / DRAFTS
    shutil.rmtree(drafts, ignore_errors=True)
    drafts.mkdir(parents=True)
    try:
        ready = _write_drafts(drafts, plan.changed)
        old_or_new = {name: ours.get(name, []) + plan.hashes.get(name, []) for name in ours | plan.hashes}
        interim_list = _write_draft(drafts / "interim", json.dumps([None, old_or_new]).encode())
        final_digest = None if plan.in_the_way else digest
        final_list = _write_draft(drafts / "final", json.dumps([final_digest, plan.hashes]).encode())

        interim_list.replace(site / CONTENTS)
        # New files go first, since nothing links to them yet. The front page goes last, since readers start there.
        for name in sorted(ready, key=lambda name: (name == "index.html", (site / name).exists())):
            (site / name).parent.mkdir(parents=True, exist_ok=True)
            ready[name].replace(site / name)
        for name in ours.keys() - plan.hashes.keys():
            (site / name).unlink()
            with suppress(OSError):  # unless something is left in them
                os.removedirs((site / name).parent)
        final_list.replace(site / CONTENTS)
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def _refuse_files_in_the_way(site: Path, plan: WritePlan) -> None:
    if plan.in_the_way:
        names = ", ".join(plan.in_the_way[:NAMES_SHOWN])
        if len(plan.in_the_way) > NAMES_SHOWN:
            names += f" and {len(plan.in_the_way) - NAMES_SHOWN} more"
        raise MatchweekError(
            f"the site lacks {names}: {site.resolve()} has files in the way that Matchweek did not write, or that "
            f"were edited. They are left alone. Move them, or link {site} to a folder of its own"
        )


def _plan(site: Path, files: Mapping[str, SiteFile], ours: Hashes, known: KnownFiles, run: Runner[bytes]) -> WritePlan:
    plan = WritePlan({}, {}, [])
    to_make = {
        name: partial(content_of, file)
        for name, file in files.items()
        if isinstance(file, Deferred) and ours.get(name) != [known.hash_from(name, file.inputs)]
    }
    made = dict(zip(to_make, run(list(to_make.values())), strict=True))
    for name, file in files.items():
        if isinstance(file, Deferred) and name not in made:
            plan.hashes[name] = ours[name]
            continue
        content = content_of(made.get(name, file))
        wanted = hash_of(content)
        if ours.get(name) != [wanted] and known.hash_on_disk(name) != wanted:
            if name not in ours and _is_taken(site / name):
                plan.in_the_way.append(name)
                continue
            plan.changed[name] = content
        plan.hashes[name] = [wanted]
    return plan


def _write_drafts(drafts: Path, contents: Mapping[str, bytes]) -> dict[str, Path]:
    """Save each file's content in the folder of drafts. Returns the draft's path by the file's."""
    paths = [drafts / str(number) for number in range(len(contents))]
    with ThreadPoolExecutor(WRITERS) as pool:
        saved = list(pool.map(_write_draft, paths, contents.values()))
    return dict(zip(contents, saved, strict=True))


def _own_files(site: Path, wanted: Iterable[str], known: KnownFiles) -> Hashes:
    """The files that Matchweek wrote and nobody has changed since, which it may therefore replace or remove."""
    _digest, listed = _read_list(site / CONTENTS)
    if listed:
        found = {name: known.hash_on_disk(name) for name in listed}
        return {name: [found[name]] for name, hashes in listed.items() if found[name] in hashes}
    # A site that was copied without its hidden files is recognised by its front page's style sheet.
    index = site / "index.html"
    if index.is_file() and OWN_STYLE_SHEET.search(index.read_bytes()):
        found = {name: known.hash_on_disk(name) for name in wanted}
        return {name: [found[name]] for name in found if found[name]}
    return {}


def _read_list(path: Path) -> tuple[str | None, Hashes]:
    """The digest and the hashes in a CONTENTS file; None and no files if it cannot be read."""
    try:
        digest, files = json.loads(path.read_bytes())
        inside = [name for name in files if not name.startswith("/") and ".." not in name.split("/")]
        return digest, {name: list(files[name]) for name in inside}
    except (OSError, ValueError, TypeError):
        return None, {}


def _is_taken(path: Path) -> bool:
    """Whether the path exists, or cannot be created because something above it is not a folder."""
    return os.path.lexists(path) or any(os.path.lexists(above) and not above.is_dir() for above in path.parents)


def _write_draft(path: Path, content: bytes) -> Path:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())  # or a power cut could leave the new name on an empty file
    return path
