"""What a club's page shows, worked out for its template."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from matchweek.football.records import Round
from matchweek.football.season.bands import Band, band_of_round
from matchweek.language import _, ngettext
from matchweek.report.contents.clubs import Club
from matchweek.report.contents.issue import LeagueSection, ReportContents
from matchweek.report.contents.ranking import Country
from matchweek.report.contents.stories import why_no_fixtures
from matchweek.report.pictures import elo_charts, race_charts
from matchweek.report.pictures.chart import Chart
from matchweek.report.pictures.race_charts import PositionColumn
from matchweek.report.site.competition_page import GroupTable, position_tones, tables_of
from matchweek.report.site.remaining import RemainingMatches
from matchweek.report.text.cup_wording import round_name
from matchweek.report.text.wording import ordinal
from matchweek.simulation.season_odds import LikelyOpponents


class RoundOpponents(NamedTuple):
    """Whom a club may meet in a round, if it plays in it."""

    name: str
    chances: Sequence[tuple[Club, float]]  # likeliest first
    has_others: bool


class ClubEntry:
    """A club in one of its competitions."""

    def __init__(self, club: Club, section: LeagueSection) -> None:
        self.club, self.section = club, section
        self.possible_bands = club.possible_bands(section.bands)

    @property
    def unknown_bands(self) -> list[Band]:
        return [band for band in self.section.bands if band in self.club.unknown_bands]

    @cached_property
    def race(self) -> Chart | None:
        """The chart of its chances. There is none if an outcome is not known, as it would end on an old chance."""
        if self.club.unknown_bands:
            return None
        return race_charts.club_race(self.section, self.club)

    @cached_property
    def opponents(self) -> list[RoundOpponents]:
        """Its likeliest opponents in each round for which it has no tie yet."""
        drawn = {tie.round for tie in self.section.ties if self.club.id in tie.clubs}
        own = [likely for likely in self.section.opponents if likely.club == self.club.id]
        return [self._in_round(likely) for likely in own if likely.round not in drawn]

    def _in_round(self, likely: LikelyOpponents) -> RoundOpponents:
        members = {member.id: member for member in self.section.clubs}
        chances = {members[opponent]: chance for opponent, chance in likely.chances}
        band = band_of_round(likely.round)
        if band and not likely.has_others:
            # If just one of them will get there, these are the bracket's figures, which have no sampling error.
            of_getting_there = {opponent: opponent.chance(band) or 0.0 for opponent in chances}
            if math.isclose(sum(of_getting_there.values()), 1):
                chances = of_getting_there
        ranked = sorted(chances.items(), key=lambda pair: -pair[1])
        return RoundOpponents(round_name(likely.round), ranked, likely.has_others)

    @property
    def lacks_opponents(self) -> bool:
        """Whether it can reach a round that too few of the simulated seasons bring it to for `opponents`."""
        knockout = self.section.phases.knockout
        if knockout is None or not self.club.chance(Band.TITLE) or self.section.finished:
            return False
        counted = {likely.round for likely in self.section.opponents if likely.club == self.club.id}
        return knockout.rounds[-1].name not in counted


class ClubPage:
    """A club's page. Its league, if that is shown, leads the page, and each of its cups has a section."""

    settling_matches = elo_charts.SETTLING_MATCHES

    def __init__(self, contents: ReportContents, club: Club) -> None:
        self._club = club
        self.section = contents.section_of(club)
        self.entries = [ClubEntry(entry, contents.section_of(entry)) for entry in club.entries]
        self.league = self.entries[0] if not club.league.is_cup and self.section.phases.has_table else None
        self.cups = [entry for entry in self.entries if entry is not self.league]
        self.history = elo_charts.elo_history(club, contents.now.date())
        self.remaining = RemainingMatches(contents, club)
        self.season_chart = elo_charts.elo_season(club)

    @property
    def country(self) -> Country | None:
        """The club's country, where its competition does not tell."""
        return self._club.country if self._club.league.is_international else None

    @cached_property
    def table(self) -> GroupTable:
        """The table that the club is in. Ask only if it has a league."""
        return next(table for table in tables_of(self.section) if self._club in table.clubs)

    @property
    def points_from_matches(self) -> str:
        row = self._club.standing
        assert row
        points = ngettext("%(num)s point", "%(num)s points", row.points)
        return ngettext("%(points)s from %(num)s match", "%(points)s from %(num)s matches", row.played, points=points)

    @property
    def elo_rank(self) -> str:
        rank = self.section.elo_rank(self._club)
        if rank == 1:
            return _("the highest in the league")
        return _("%(rank)s highest in the league", rank=ordinal(rank))

    @property
    def has_forecast_finish(self) -> bool:
        """Whether the club's final points and position in its league are forecast."""
        return bool(self.league and self._club.club_odds) and not self.section.table_is_final

    @property
    def has_played_all(self) -> bool:
        """Whether the club has no match left in its league's table, though others may have."""
        section = self.section
        if self.league is None or (section.phases.split and not section.has_divided):
            return False
        with_matches_left = {run_in.club for run_in in section.rest.run_ins}
        return section.table_is_final or (bool(with_matches_left) and self._club.id not in with_matches_left)

    @property
    def final_positions(self) -> list[PositionColumn]:
        assert self._club.club_odds
        return race_charts.final_positions(
            self._club.club_odds.positions, position_tones(self.section, self.table.clubs)
        )

    @property
    def league_notes(self) -> list[str]:
        """Sentences on what makes the club's points differ from those that its results give."""
        notes = self._club.deduction_note, self.section.halving_note, self.section.halved_points_note(self._club)
        return [note for note in notes if note]

    @property
    def why_no_match(self) -> str:
        section = self.section
        if not section.week_fixtures and (section.finished or section.suspended or section.warning):
            return _("%(competition)s: %(reason)s", competition=section.league.name, reason=why_no_fixtures(section))
        if self.league is None and self._club.chance(Band.TITLE) == 0:
            return _("They are out of the %(competition)s.", competition=section.league.name)
        is_in_a_race = any(self._club.chance(band) not in (0, 1) for band in section.bands)
        if self.has_played_all and not is_in_a_race:
            return _("They have played all their league matches.")
        return _("No source lists its next match yet.")

    @property
    def table_record(self) -> str:
        """A sentence on the club's results in the table. Empty if its competition has none."""
        row, phases = self._club.standing, self.section.phases
        if row is None or phases.regular is None:
            return ""
        record = ngettext(
            "won %(won)s, drawn %(drawn)s, lost %(lost)s; %(num)s goal scored and %(conceded)s conceded",
            "won %(won)s, drawn %(drawn)s, lost %(lost)s; %(num)s goals scored and %(conceded)s conceded",
            row.goals_for,
            won=row.won,
            drawn=row.drawn,
            lost=row.lost,
            conceded=row.goals_against,
        )
        if self.league:
            return _("In the league: %(record)s.", record=record)
        if phases.table_round is Round.GROUP:
            return _("In the group stage: %(record)s.", record=record)
        return _("In the league phase: %(record)s.", record=record)
