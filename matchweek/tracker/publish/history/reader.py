"""Reading the contents of the pages about the past from the record book."""

import datetime as dt
import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session

from matchweek.football.competitions import Competition, leagues_among
from matchweek.football.countries import countries
from matchweek.ratings.arrays import take
from matchweek.report.contents.issue import ReportContents
from matchweek.report.history.contents import (
    ClubPast,
    CountryThen,
    History,
    PastClub,
    PastMatch,
    PastRanking,
    PastSeason,
    RankedThen,
    Records,
    Reign,
    SeasonFinish,
    ShownRun,
    Titles,
    club_page,
)
from matchweek.report.pictures.axes import LONGEST_BREAK
from matchweek.report.pictures.elo_charts import SETTLING_MATCHES
from matchweek.report.site.directory import ListedClub
from matchweek.report.text.history_wording import coverage, unconnected
from matchweek.report.text.wording import translated_club, translated_country
from matchweek.store import matches
from matchweek.store.derived.rating_years import UNRANKED, Packed
from matchweek.tracker.derive.current_ratings import RatedClub
from matchweek.tracker.publish.history.honours import final_tables
from matchweek.tracker.query import record_book
from matchweek.tracker.query.ranking_notes import ranking_notes
from matchweek.tracker.query.record_book import (
    GOOD_RUNS,
    ClubMatch,
    ClubMatches,
    RecordBook,
    RunKind,
    SeasonEnd,
    best_of_each,
    runs_of,
    total_days,
)
from matchweek.tracker.runtime.home import Home
from matchweek.tracker.runtime.logs import printable

LISTED = 15  # rows of each list on a page of records
MORE_THAN_ANY_SCORE = 1000  # so that a margin and the goals scored make one number


def add_history(session: Session, home: Home, contents: ReportContents) -> None:
    """Give the contents their history, and each ranked club that has no page the page of its history."""
    ranked = [club for club in contents.directory if club.rank]
    if not ranked:
        return
    reader = HistoryReader(session, home, ranked, contents.now.astimezone(dt.UTC))
    contents.history = reader.history([section.league for section in contents.sections if section.league.scale])
    pages = {club.rank: club.page or club_page(club.slug) for club in ranked}
    contents.ranking = [club._replace(page=pages[club.rank]) for club in contents.ranking]
    contents.directory = [club._replace(page=pages.get(club.rank, club.page)) for club in contents.directory]


class HistoryReader:
    """Reads the past of Europe and of today's ranked clubs, in one database session."""

    def __init__(self, session: Session, home: Home, ranked: Sequence[ListedClub], now: dt.datetime) -> None:
        self._session, self._home, self._now = session, home, now
        self._book = book = RecordBook(session, home.regulations, self._now)
        self._ranked = {club.id: club for club in ranked}
        self._tables = final_tables(session, home, now)
        self._sides = ClubMatches.club_by_club(book.played(book.on_the_scale))
        self._country_names = {league.pool: league.country_name for league in leagues_among(book.on_the_scale)}
        self._country_names |= {pool: country.name for pool, country in countries().items()}
        self._club = cache(self._past_club)

    def history(self, shown: Sequence[Competition]) -> History:
        """Return all that the pages show, with the records of the `shown` leagues and cups."""
        book = self._book
        ends = [end for end in book.season_ends(self._sides.played) if end.is_over]
        rankings = dict(zip(ends, book.rankings_on([end.day for end in ends]), strict=True))
        spells = book.spells(None)
        in_leagues = self._sides.only(book.are_in(self._sides, leagues_among(book.on_the_scale)))
        runs = runs_of(in_leagues, list(RunKind))
        return History(
            europe=self._records(None, self._sides, runs),
            competitions=[self._competition_records(competition) for competition in shown],
            reigns=[Reign(self._club(spell.club), spell.first_day, spell.last_day) for spell in spells],
            seasons=[self._season(end, ranking) for end, ranking in rankings.items() if len(ranking)],
            clubs=self._clubs(rankings, runs, total_days(spells)),
            today=book.today,
        )

    def _past_club(self, club: int) -> PastClub:
        details = self._book.details[club]
        page = club_page(self._ranked[club].slug) if club in self._ranked else None
        return PastClub(printable(translated_club(details.full_name)), self._country(details.pool), page)

    def _country(self, pool: str) -> str:
        return translated_country(self._country_names[pool]) if pool in self._country_names else ""

    def _match(self, side: ClubMatch) -> PastMatch:
        clubs = self._club(side.club), self._club(side.opponent)
        chance = side.p_win if side.goals_for > side.goals_against else side.opponent_p_win
        goals = side.goals_for, side.goals_against
        return PastMatch(side.day, *clubs, side.league.name, side.venue, *goals, side.elo, side.rank, chance)

    def _run(self, run: record_book.Run) -> ShownRun:
        return ShownRun(self._club(run.club), run.matches, run.first_day, run.last_day, run.ongoing)

    def _records(
        self, competition: Competition | None, sides: ClubMatches, runs: Mapping[RunKind, record_book.Runs]
    ) -> Records:
        book = self._book
        covered = [competition] if competition else book.on_the_scale
        first_seasons = {league: book.first_seasons[league] for league in covered}
        longest = {kind.value: list(map(self._run, book.longest(runs[kind], LISTED))) for kind in GOOD_RUNS}
        return Records(
            competition,
            peaks=list(map(self._match, book.peaks(sides)[:LISTED])),
            upsets=list(map(self._match, book.upsets(ClubMatches.winners(sides.played), LISTED))),
            runs=longest,
            notes=[*coverage(first_seasons), *unconnected(first_seasons, min(first_seasons.values()))],
        )

    def _competition_records(self, competition: Competition) -> Records:
        book = self._book
        sides = ClubMatches.club_by_club(book.played([competition]))
        records = self._records(competition, sides, runs_of(sides.only(book.are_in(sides, [competition])), GOOD_RUNS))
        won, unsettled = defaultdict(list), []
        for (league, season), table in self._tables.items():
            if league is competition and table.champion:
                won[table.champion].append(league.season_label(season))
            elif league is competition and league.last_day(season) < book.today:
                unsettled.append(league.season_label(season))
        champions = [Titles(self._club(club), competition.name, seasons) for club, seasons in won.items()]
        return records._replace(champions=sorted(champions, key=lambda won: -len(won.seasons)), unsettled=unsettled)

    def _season(self, end: SeasonEnd, ranking: Packed) -> PastSeason:
        book = self._book
        champions = []
        for league in book.on_the_scale:
            table = self._tables.get((league, end.season))
            if table and table.champion and league.tier <= 1:
                champions.append((league.name, self._club(table.champion)))
        by_strength = [
            CountryThen(
                self._country(rated.country), rated.strength, rated.elo, self._club(rated.best_club), rated.best_rank
            )
            for rated in book.countries_on(end.day, ranking)
        ]
        rows = partial(self._past_ranking, end.day, ranking)
        named = list(map(self._club, ranking["club"].tolist()))
        figures = [ranking[name].tobytes() for name in ("league", "elo", "strength")]
        stamp = hashlib.sha256(b"".join([repr(list(map(tuple, named))).encode(), *figures])).hexdigest()
        return PastSeason(end.season, end.label, end.day, champions, by_strength, stamp, rows, named[0])

    def _past_ranking(self, day: dt.date, ranking: Packed) -> PastRanking:
        season_of = cache(lambda league: matches.season_on(self._session, league, day) if league else None)
        rows, rated = [], []
        for number, club, strength, elo in ranking[["league", "club", "strength", "elo"]].tolist():
            league = self._book.league_of(number)
            rows.append(RankedThen(self._club(club), league.name if league else "", strength, elo))
            rated.append(RatedClub(club, league, season_of(league), {}))
        return PastRanking(rows, ranking_notes(self._session, self._home.regulations, rated, day, self._now))

    def _clubs(
        self,
        rankings: Mapping[SeasonEnd, Packed],
        runs: Mapping[RunKind, record_book.Runs],
        days_on_top: Mapping[int, int],
    ) -> dict[int, ClubPast]:
        """Return the history of each ranked club."""
        sides = self._sides.only(np.isin(self._sides.own("clubs"), list(self._ranked)))
        first_matches = self._book.described(sides.only(best_of_each(sides.own("clubs"), -sides.of_match("day"))))
        first_days = {side.club: side.day for side in first_matches}
        days, seasons, titles = self._best_and_worst_days(sides), self._club_seasons(rankings), self._titles()
        longest: dict[int, dict[str, ShownRun]] = defaultdict(dict)
        for kind, found in runs.items():
            for run in self._book.described_runs(take(found, best_of_each(found.club, found.matches))):
                if run.matches > 1:
                    longest[run.club][kind.value] = self._run(run)
        return {
            club: ClubPast(
                id=club,
                slug=listed.slug,
                club=self._club(club),
                main_page=listed.page,
                ranking_row=listed._replace(page=None).nearest_page,
                country_file=listed.country_file,
                first_day=first_days.get(club),
                titles=titles[club],
                days=days[club],
                runs=longest[club],
                days_as_number_one=days_on_top.get(club, 0),
                seasons=seasons[club],
            )
            for club, listed in self._ranked.items()
        }

    def _best_and_worst_days(self, sides: ClubMatches) -> dict[int, dict[str, PastMatch]]:
        """Return by club the first match that set each of its records."""
        clubs, elo, rank = sides.own("clubs"), sides.own("elo"), sides.own("rank")
        scored, conceded = sides.own("goals").astype(np.int64), sides.opponents("goals").astype(np.int64)
        size = abs(scored - conceded) * MORE_THAN_ANY_SCORE + scored + conceded
        every, won, lost = np.ones(len(clubs), np.bool_), scored > conceded, scored < conceded
        measures = {
            "highest_elo": (every, elo),
            "best_rank": ((rank != UNRANKED) & (sides.of_match("day") >= self._book.first_day_of_europe), -rank),
            "biggest_win": (won, size),
            "unlikeliest_win": (won, -sides.own("p_win")),
            "lowest_elo": (_are_settled(sides), -elo),
            "heaviest_defeat": (lost, size),
            "unlikeliest_defeat": (lost, -sides.opponents("p_win")),
        }
        days: dict[int, dict[str, PastMatch]] = defaultdict(dict)
        for name, (counts, values) in measures.items():
            rows = np.flatnonzero(counts)
            for side in self._book.described(sides.only(rows[best_of_each(clubs[rows], values[rows])])):
                days[side.club][name] = self._match(side)
        return days

    def _club_seasons(self, rankings: Mapping[SeasonEnd, Packed]) -> dict[int, list[SeasonFinish]]:
        """Return by club the seasons at whose end it was ranked, oldest first."""
        # The league is the table's, since a summer league's ranking can already be of its next season.
        finishes: dict[tuple[int, int], tuple[str, int | None]] = {}
        for (league, season), table in self._tables.items():
            for club, position in table.positions.items():
                finishes[club, season] = league.name, position
        seasons = defaultdict(list)
        for end, ranking in rankings.items():
            for rank, (club, elo) in enumerate(ranking[["club", "elo"]].tolist(), start=1):
                if club in self._ranked:
                    name, place = finishes.get((club, end.season), ("", None))
                    seasons[club].append(SeasonFinish(end.season, end.label, end.day, name, place, rank, elo))
        return seasons

    def _titles(self) -> dict[int, list[Titles]]:
        """Return by club what it has won, the cups first and then the tiers from the top."""
        won: dict[tuple[int, Competition], list[str]] = defaultdict(list)
        for (league, season), table in sorted(self._tables.items(), key=lambda entry: entry[0][0].tier):
            if table.champion:
                won[table.champion, league].append(league.season_label(season))
        titles = defaultdict(list)
        for (club, league), seasons in won.items():
            titles[club].append(Titles(self._club(club), league.name, seasons))
        return titles


def _are_settled(sides: ClubMatches) -> NDArray[np.bool_]:
    """Return whether each rating had settled, as a club's main page counts that. The sides are club by club."""
    days, places = sides.of_match("day"), np.arange(len(sides.match))
    starts_afresh = (np.diff(sides.own("clubs"), prepend=-1) != 0) | (np.diff(days, prepend=0) > LONGEST_BREAK.days)
    return np.asarray(places - np.maximum.accumulate(places * starts_afresh) >= SETTLING_MATCHES)
