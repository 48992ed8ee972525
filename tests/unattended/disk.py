"""Looking at a home's files from outside."""

import filecmp
import os
from pathlib import Path

PARTS = ("Database", "Site", "Backups", "Caches and the rest")


def bytes_by_part(home):
    """The size of each of a home's PARTS."""
    database, site, backups, rest = PARTS
    sizes = dict.fromkeys(PARTS, 0)
    for file in home.rglob("*"):
        if file.is_file():
            top = file.relative_to(home).parts[0]
            part = database if top.startswith("matchweek.db") else {"site": site, "backups": backups}.get(top, rest)
            sizes[part] += file.stat().st_size
    return sizes


def differing_files(site, deployed, *, shallow):
    """The paths at which a site and its copy differ, hidden ones apart. If `shallow`, equal size and time will do."""
    filecmp.clear_cache()
    _, different, missing = filecmp.cmpfiles(site, deployed, _public_files(site) | _public_files(deployed), shallow)
    return sorted([*different, *missing])


def _public_files(top):
    paths = set()
    for parent, folders, names in os.walk(top):
        folders[:] = [folder for folder in folders if not folder.startswith(".")]
        inside = Path(parent).relative_to(top)
        paths.update(f"{inside}/{name}" for name in names if not name.startswith("."))
    return paths
