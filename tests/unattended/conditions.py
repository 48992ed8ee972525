"""The conditions that a replay must meet. Each function returns its breaches, as sentences.

They go by what was seen from outside and by the real files, never by Matchweek's own opinion of its health.
"""

import datetime as dt
import signal
from collections import Counter
from functools import cache

from matchweek.football.clubs.names import name_key
from matchweek.store import clubs
from matchweek.tracker.runtime.home import Home
from tests.unattended import postponements
from tests.unattended.archive import CUP, DAY, UK
from tests.unattended.faults import WEEK, Kind, active
from tests.unattended.replay import FORECASTS, LEAGUES, READERS

# The manual's terms: a round's results may take four days, and the sources may be silent for one.
RESULT_DELAY, LONGEST_SILENCE = 4 * DAY, DAY
HALF_A_ROUND = 6
# The most that a small backup may be of the database. After some years most of it is the issues, which are stored
# compressed already.
LARGEST_BACKUP = 0.5


def differences(replayed, clean):
    """The rows that only one of two homes has, or has more often."""
    replayed, clean = Counter(replayed), Counter(clean)
    return [
        *(f"only in the replay: {dict(row)}" for row in replayed - clean),
        *(f"only in the clean import: {dict(row)}" for row in clean - replayed),
    ]


def _instant(text):
    return dt.datetime.fromisoformat(text).replace(tzinfo=dt.UTC)


def forecasts_due(replay):
    """The kick-off and a description of each match that a source listed, on its real day, in the week before it."""
    home = Home(replay.home)
    sql = "SELECT match_id, kickoff, league, date, home_id, away_id FROM matches WHERE status = 'played'"
    played = {tuple(key): (match, kickoff) for match, kickoff, *key in replay.sql(sql)}

    @cache
    def club_ids(league, season):
        with home.read() as session:
            return clubs.ids_in(session, home.catalogue[league], season)

    due = {}
    for each in replay.passes:
        for league, day, host, visitor in each.listed:
            if league in (*LEAGUES, CUP) and day < replay.passes[-1].at.date():
                ids = club_ids(league, home.catalogue[league].season_of(day))
                match, kickoff = played.get(
                    (league, str(day), ids[name_key(host)], ids[name_key(visitor)]), (None, None)
                )
                deadline = _instant(kickoff) if kickoff else dt.datetime.combine(day, dt.time(), UK)
                if match and each.at < deadline <= each.at + WEEK:
                    due[match] = deadline, f"{host} v {visitor} on {day}, listed at {each.at:%Y-%m-%d %H:%M}"
    return due


def missing_forecasts(replay):
    """The matches that were due a forecast, but have none from before kick-off by both the true and the stored time."""
    matches = dict(replay.sql("SELECT forecast_id, match_id FROM forecasts"))
    earliest = {}
    for each in reversed(replay.passes):
        for forecast, _, made_at, live, *_ in each.forecasts:
            if live and forecast in matches:
                made = max(each.at, _instant(made_at))
                earliest[matches[forecast]] = min(made, earliest.get(matches[forecast], made))
    return [
        f"no forecast for {description}"
        for match, (deadline, description) in forecasts_due(replay).items()
        if earliest.get(match, deadline) >= deadline
    ]


def changed_forecasts(replay):
    """The forecasts that are no longer as they were just after the pass that made them."""
    first_seen = {row for each in replay.passes for row in each.forecasts}
    return [f"forecast {row} was changed" for row in sorted(first_seen ^ set(replay.sql(FORECASTS)))]


def wrong_deliveries(replay):
    """The weeks in which a reader on the list did not get that week's issue exactly once, or anyone else got an email.

    A week far from any match may have no issue for anyone. The released version may repeat a message, with the same
    Message-ID, if it was killed between sending and recording it.
    """
    breaches = []
    marks = ", ".join("?" for _ in LEAGUES)
    played = f"SELECT DISTINCT date FROM matches WHERE status = 'played' AND league IN ({marks})"
    match_days = [dt.date.fromisoformat(day) for (day,) in replay.sql(played, *LEAGUES)]
    for week in replay.weeks_run:
        passes = [seen for seen in replay.passes if week <= seen.at < week.astimezone(UK) + WEEK]
        emails = [(seen, mail) for seen in passes for mail in seen.emails]
        if not emails and not any(abs(day - week.date()) < WEEK for day in match_days):
            continue
        on_list = {*READERS, *(fault.how for fault in active(replay.faults, week, Kind.READER))}
        for reader in sorted(on_list | {mail.reader for _, mail in emails}):
            ids = [mail.message_id for _, mail in emails if mail.reader == reader]
            repeats = sum(_may_be_repeated(seen) for seen, mail in emails if mail.reader == reader)
            is_this_issue_once = len(set(ids)) == 1 and len(ids) <= 1 + repeats and f".{week.date()}." in ids[0]
            if reader not in on_list:
                breaches.append(f"in the week of {week.date()}, {reader} was not on the list and got {ids}")
            elif not is_this_issue_once:
                breaches.append(f"in the week of {week.date()}, {reader} got {ids}")
    return breaches


def _may_be_repeated(seen):
    return not seen.upgraded and seen.status == -signal.SIGKILL and "email" in (seen.cut_off or "")


def _is_undisturbed(seen, *harmless):
    """Whether a pass ran to its end with no fault in force but these, and kills that were over."""
    return seen.status >= 0 and all(fault.kind in (Kind.KILL, *harmless) for fault in seen.faults)


def _overdue_cup_results(seen):
    return sum(day < seen.at.date() - RESULT_DELAY for day in seen.cup_fixtures)


def mishandled_cup_stalls(replay):
    """The stalls of the cup's file that no pass reported, or whose results were not taken in once they came."""
    breaches = []
    for stall in (fault for fault in replay.faults if fault.kind is Kind.CUP_STALL):
        after = next((seen for seen in replay.passes if seen.at >= stall.end and _is_undisturbed(seen)), None)
        if after is None:
            continue
        during = [seen for seen in replay.passes if stall.start <= seen.at < stall.end]
        if not any(f"out of date for {CUP}" in seen.output for seen in during):
            breaches.append(f"no pass reported the {stall}")
        if _overdue_cup_results(after):
            breaches.append(f"at {after.at} results were still missing after the {stall}")
    return breaches


def mishandled_postponements(replay):
    """The league forecasts made while play was stopped, and the postponed matches with none for their new date.

    The stop shows once the first postponed round is overdue, so the forecasts made until then are no breach.
    """
    marks = ", ".join("?" for _ in LEAGUES)
    sql = f"SELECT match_id, date FROM matches WHERE season = ? AND league IN ({marks})"
    days = dict(replay.sql(sql, postponements.SEASON, *LEAGUES))
    postponed = {match for match, day in days.items() if day > str(postponements.STOP)}
    breaches, forecast_again = [], set()
    for seen in replay.passes:
        matches = {match for _, match, *_ in seen.forecasts if match in days}
        if seen.at.date() >= postponements.NEW_LEAGUE_DATES:
            forecast_again |= matches
        elif matches and seen.at.date() >= postponements.STOP + WEEK and _is_undisturbed(seen, Kind.POSTPONEMENTS):
            breaches.append(f"at {seen.at}, with play stopped, {len(matches)} matches were forecast")
    for match, (_, description) in forecasts_due(replay).items():
        if match in postponed and match not in forecast_again:
            breaches.append(f"no forecast since its postponement for {description}")
    return breaches


def wrong_deployments(replay):
    """The passes that left the deployed copy unlike the site, though the web host worked or a heartbeat was sent."""
    breaches = []
    for seen in replay.passes:
        could_deploy = _is_undisturbed(seen, Kind.POSTPONEMENTS, Kind.CUP_STALL, Kind.RESTORE, Kind.MAIL_DOWN)
        if seen.upgraded and seen.undeployed and (could_deploy or seen.heartbeat):
            breaches.append(f"after the pass at {seen.at}, {seen.undeployed} files were not as deployed")
    return breaches


def losses_in_restores(replay):
    """What a restore into an empty home did not bring back as it was, and the backups that were not small."""
    breaches = []
    for restore in replay.record.restores:
        for name, (count, digest) in restore.before.items():
            if restore.after[name] != (count, digest):
                breaches.append(
                    f"the restore at {restore.at} changed {name}: {count} rows, then {restore.after[name][0]}"
                )
        if restore.backup_bytes > LARGEST_BACKUP * restore.database_bytes:
            breaches.append(
                f"the backup at {restore.at} had {restore.backup_bytes:,} of {restore.database_bytes:,} bytes"
            )
    return breaches


def failed_commands(replay):
    """The owner's commands that did not succeed."""
    return [
        f"`{' '.join(command.arguments)}` at {command.at} ended with {command.status}:\n{command.output}"
        for command in replay.record.commands
        if command.status
    ]


def why_stale(replay, seen):
    """Why the home's data was out of date after a pass, or None if it was not."""
    if seen.at - seen.delivered_at > LONGEST_SILENCE:
        return f"no source had sent a file since {seen.delivered_at}"
    overdue = seen.at.date() - RESULT_DELAY
    for league, division in LEAGUES.items():
        seasons = range(replay.first_season, replay.seasons.stop)
        played = sum(day < overdue for season in seasons for day in replay.archive.match_days(season, division))
        if played - seen.results[league] >= HALF_A_ROUND:
            return f"{league} lacked {played - seen.results[league]} results"
    if _overdue_cup_results(seen) >= HALF_A_ROUND:
        return f"the cup lacked {_overdue_cup_results(seen)} results"
    return None


def false_heartbeats(replay):
    """The heartbeats sent while the data was stale, after the upgrade. The released version can send such a one."""
    return [
        f"a heartbeat at {each.at}, though {cause}"
        for each in replay.passes
        if each.upgraded and each.heartbeat and (cause := why_stale(replay, each))
    ]


def false_alarms(replay):
    """The passes that sent no heartbeat, though no fault was in force and the data was up to date."""
    return [each for each in replay.passes if not (each.heartbeat or each.faults or why_stale(replay, each))]


def crashes(replay):
    """The passes that logged a traceback, or ended by a signal that the replay did not send."""
    return [
        f"the pass at {each.at} ended with {each.status}:\n{each.output}"
        for each in replay.passes
        if "Traceback" in each.output
        or not (each.status in (0, 1) or any(fault.kind is Kind.KILL for fault in each.faults))
    ]


def litter(replay):
    """The unfinished files that killed passes have left in the home for good."""
    found = (file for pattern in ("*.partial*", ".*drafts") for file in replay.home.rglob(pattern))
    return [f"{file.relative_to(replay.home)} was left behind" for file in found]
