"""What the pages show, as tables to download. Bookmakers' prices may not be passed on, so none is here."""

from matchweek.football.tables import Band
from matchweek.report.contents import Chances, Club, Fixture, LeagueSection, ReportContents, Score
from matchweek.report.rows import Cell, Rows
from matchweek.report.wording import shares

_MATCH = ("league", "date", "kickoff", "home", "away")
_CHANCES = tuple(f"p_{outcome}" for outcome in Chances._fields)
_BANDS = tuple(f"p_{band}" for band in Band)
_RATINGS = ("elo", "attack", "defence", "form_long", "form_short", "attack_form", "defence_form")
_UNKNOWN = (None, None, None)


def _match(fixture: Fixture) -> tuple[Cell, ...]:
    return fixture.league.id, fixture.match.date, fixture.match.kickoff, fixture.home.name, fixture.away.name


def _forecast(fixture: Fixture) -> tuple[Cell, ...]:
    said = fixture.forecast
    goals = (said.home_xg, said.away_xg, "{}:{}".format(*said.scores[0])) if said else _UNKNOWN
    bookmakers = [share / 100 for share in shares(fixture.bookmakers)] if fixture.bookmakers else _UNKNOWN
    return *_match(fixture), *(fixture.chances or _UNKNOWN), *goals, *(fixture.alone or _UNKNOWN), *bookmakers


def _standing(section: LeagueSection, club: Club) -> tuple[Cell, ...]:
    assert club.standing
    return (
        *(section.league.id, section.season, club.standing.position, club.name, *club.standing[2:9]),
        *map(club.ratings.get, _RATINGS),
        *(club.club_odds[3:6] if club.club_odds else _UNKNOWN),
        *map(club.chance, Band),
    )


def tables(contents: ReportContents) -> dict[str, Rows]:
    """By file name. Each one's note says what it holds."""
    members = [(section, club) for section in contents.sections for club in section.clubs]
    others = [f"{whose}_{outcome}" for whose in ("no_odds", "bookmakers") for outcome in Chances._fields]
    record = ("position", "club", "played", "won", "drawn", "lost", "goals_for", "goals_against", "points")
    return {
        "forecasts": Rows(
            (*_MATCH, *_CHANCES, "home_xg", "away_xg", "likeliest_score", *others, "unconfirmed"),
            [(*_forecast(fixture), fixture.unconfirmed) for fixture in contents.coming],
            ["The coming week’s forecasts"],
        ),
        "stakes": Rows(
            (*_MATCH, "club", "band", "p_now", "if_win", "if_draw", "if_loss"),
            [
                (*_match(fixture), club.name, stake.band.value, *stake[3:])
                for fixture in contents.coming
                for club in (fixture.home, fixture.away)
                for stake in fixture.stakes
                if stake.club == club.id
            ],
            ["What each of those matches is worth"],
        ),
        "results": Rows(
            (*_MATCH, "home_goals", "away_goals", *_CHANCES),
            [(*_match(fixture), *fixture.match.score, *(fixture.chances or _UNKNOWN)) for fixture in contents.news],
            ["Last week’s results beside their forecasts"],
        ),
        "tables": Rows(
            ("league", "season", *record, *_RATINGS, "points_mean", "points_p10", "points_p90", *_BANDS),
            [_standing(section, club) for section, club in members],
            ["Tables, ratings and season odds"],
        ),
        "positions": Rows(
            ("league", "club", "position", "p"),
            [
                (section.league.id, club.name, position, chance)
                for section, club in members
                for position, chance in enumerate(club.club_odds.positions if club.club_odds else (), 1)
            ],
            ["The chance of every final position"],
        ),
        "races": Rows(
            ("league", "club", "week", "reconstructed", *_BANDS),
            [
                (section.league.id, club.name, *week[:2], *map(week.club_odds[club.id].chances.get, Band))
                for section, club in members
                for week in section.weeks
            ],
            ["Season odds, week by week"],
        ),
        "elo": Rows(
            ("club", "league", "season", "elo"),
            [
                (club.name, point.league.id, point.season, point.elo)
                for _, club in members
                for point in {point.season: point for point in club.history}.values()
            ],
            ["Each club’s last Elo rating of every season"],
        ),
        "record": Rows(
            ("kind", *Score._fields),
            [
                (kind, *score)
                for kind, track in (("live", contents.record), ("backtest", contents.backtest))
                for score in (track.scores if track else ())
            ],
            ["The track record"],
        ),
    }
