"""The summary of a replay, as Markdown: the live record, the faults, and the growth from the first year to the last."""

from collections import Counter
from itertools import groupby

from tests.unattended import conditions, disk
from tests.unattended.archive import CUP
from tests.unattended.faults import Kind
from tests.unattended.replay import LEAGUES

MEGABYTE = 1e6


def summary(replay, program, timings):
    """The whole summary. `program` runs in the replay's home, and `timings` is None until the replay has finished."""
    parts = [_overview(replay), _cost(replay), _commits(replay), _record(program), _faults(replay), _kills(replay)]
    parts.append(_disk_use(replay))
    if timings:
        parts.append(timing_table(timings))
    return "\n\n".join(parts) + "\n"


def _overview(replay):
    passes = replay.passes
    stale = [seen for seen in passes if conditions.why_stale(replay, seen)]
    sql = "SELECT count(*) FROM matches WHERE status = 'played' AND season >= ? AND league IN (?, ?, ?)"
    ((played,),) = replay.sql(sql, replay.seasons[0], *LEAGUES, CUP)
    return (
        f"A replay of {replay.choices}: {len(replay.weeks_run)} of {len(replay.weeks)} weeks. "
        f"Of {played:,} matches, {len(conditions.forecasts_due(replay)):,} were listed in time for a pass, and "
        f"{len(conditions.missing_forecasts(replay))} of those had no forecast. "
        f"{sum(len(seen.emails) for seen in passes):,} emails arrived. "
        f"The data was stale after {len(stale)} passes, of which {sum(seen.heartbeat for seen in stale)} sent a "
        f"heartbeat. {len(conditions.false_alarms(replay))} passes withheld it with no fault in force."
    )


def _cost(replay):
    record = replay.record
    return (
        f"{len(record.passes)} passes took {sum(seen.cpu_seconds for seen in record.passes):,.0f} s of CPU, "
        f"{len(record.commands)} commands {sum(command.cpu_seconds for command in record.commands):,.0f} s, and the "
        f"test's own servers, observations and saves {record.own_cpu_seconds:,.0f} s. "
        f"The saves lasted {record.saving_seconds:,.0f} s."
    )


def _commits(replay):
    rows = []
    for commit, group in groupby(replay.passes, key=lambda seen: seen.commit):
        passes = list(group)
        first, last = (sum(week <= seen.at for week in replay.weeks) for seen in (passes[0], passes[-1]))
        rows.append((commit, f"{first} to {last}", passes[0].at.date(), passes[-1].at.date(), len(passes)))
    return _table(("Commit", "Weeks", "From", "To", "Passes"), rows)


def _table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def _record(program):
    rows = [
        (
            *(row["league"], row["forecaster"], f"{row['matches']:,}", f"{row['rps']:.4f}", f"{row['accuracy']:.1%}"),
            "" if row["rps_gap"] is None else f"{row['rps_gap']:+.4f} ± {row['rps_gap_margin']:.4f}",
        )
        for row in program.rows("record")
        if row["league"] in (*LEAGUES, CUP) and row["season"] is None
        if row["forecaster"].startswith("Matchweek") or "odds" in row["forecaster"].lower()
    ]
    return _table(("Live record", "Forecaster", "Matches", "RPS", "Accuracy", "Matchweek's RPS minus theirs"), rows)


def _faults(replay):
    rows = []
    for kind in Kind:
        hits = [fault.hits for fault in replay.faults if fault.kind is kind and fault.start <= replay.passes[-1].at]
        rows.append((kind, len(hits), sum(map(bool, hits)), sum(hits)))
    return _table(("Fault", "Planned so far", "Met", "Hits"), rows)


def _kills(replay):
    writes = Counter(each.cut_off or "not shown" for each in replay.passes if each.status < 0)
    return _table(("Write that SIGKILL interrupted", "Times"), writes.most_common())


def _disk_use(replay):
    rows = []
    for weeks, sizes in replay.record.disk.items():
        if weeks % 52 == 0 or weeks == replay.record.weeks_run:
            megabytes = [f"{size / MEGABYTE:.1f}" for size in (*sizes.values(), sum(sizes.values()))]
            rows.append((f"Week {weeks}" if weeks % 52 else f"Year {weeks // 52}", *megabytes))
    return _table(("MB after", *disk.PARTS, "In all"), rows)


def timing_table(timings):
    rows = []
    for passes, median in zip(timings, timings.medians, strict=True):
        each_week = " ".join(f"{seen.cpu_seconds:.2f}" for seen in passes)
        rows.append((passes[0].at.date(), each_week, f"{median:.2f}", f"{median / timings.medians[0]:.2f}"))
    return _table(("Weekly passes from", "CPU s, timed in turn", "Median", "Times the first year's"), rows)
