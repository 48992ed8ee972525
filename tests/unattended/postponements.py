"""The dates that the matches of spring 2020 had before play stopped, which today's files do not show.

The leagues' are the main day of each round in openfootball's football.json of 6 June 2020 (commit b782c0a, CC0).
"""

import datetime as dt
from typing import NamedTuple

SEASON = 2019
STOP = dt.date(2020, 3, 13)
# openfootball had the leagues' new dates at some time between 6 June and 6 July. Play resumed on 17 June.
NEW_LEAGUE_DATES = dt.date(2020, 6, 8)
NEW_CUP_DATES = dt.date(2020, 6, 17)


def _days(text):
    return [dt.date.fromisoformat(f"2020-{day}") for day in text.split()]


def _rounds(first, days):
    return {f"Matchday {number}": day for number, day in enumerate(_days(days), start=first)}


class LeaguePostponement(NamedTuple):
    days: dict  # the original day of each round that had a match left at the stop
    is_marked: bool  # whether the file calls those matches postponed, or only leaves them without a result

    def before_new_dates(self, match, today):
        """A match that was left at the stop, as the file had it on a day before NEW_LEAGUE_DATES."""
        day = self.days[match["round"]]
        listed = {"round": match["round"], "date": str(day), "team1": match["team1"], "team2": match["team2"]}
        if self.is_marked and today >= STOP:
            listed["status"] = "postponed"
        return listed


# Neither real file marked its matches. The Championship's does here, as later files do, so that both forms are met.
LEAGUES = {
    "en.1": LeaguePostponement(
        _rounds(28, "02-29 03-07 03-14 03-21 04-04 04-11 04-18 04-25 05-02 05-09 05-17"), is_marked=False
    ),
    "en.2": LeaguePostponement(_rounds(38, "03-14 03-17 03-21 04-04 04-10 04-13 04-18 04-25 05-02"), is_marked=True),
}
# By the day in August on which it was played: the day of the second leg, or of the later round's first leg or final.
CUP_DAYS = dict(
    zip(
        _days("08-07 08-08 08-12 08-13 08-14 08-15 08-18 08-19 08-23"),
        _days("03-17 03-18 04-07 04-07 04-08 04-08 04-28 04-29 05-30"),
        strict=True,
    )
)
