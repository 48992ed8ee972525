"""The shipped deductions, awards and verdicts, against real results."""

import datetime as dt
from functools import cache

import pytest

from matchweek.football.clubs.names import name_key
from matchweek.football.records import Match
from matchweek.football.season.bands import Band
from matchweek.football.season.rulings import LeagueSeason
from matchweek.football.shipped import shipped
from matchweek.sources import files
from matchweek.sources.document import text_of
from matchweek.sources.providers import engsoccerdata
from matchweek.sources.tables.match_table import ReadOptions
from tests.shipped import CATALOGUE, REGULATIONS

NOW = "2026-02-12T19:30:00Z"
LATER = dt.datetime(2026, 12, 31, tzinfo=dt.UTC)
BEFORE_ANY_FILE = {("netherlands-1", 1957), ("netherlands-1", 1959)}  # of the real data that the tests have


@pytest.fixture(scope="module")
def path(real_data):
    """Gives a league season's file, which may not exist. An extra league has one file for all its seasons."""

    def find(league, season):
        if (extra := real_data / f"web/football-data-uk/new/{CATALOGUE[league].football_data_uk}.csv").exists():
            return extra
        folder = f"{season % 100:02}{(season + 1) % 100:02}"
        return real_data / "web/football-data-uk/mmz4281" / folder / f"{CATALOGUE[league].football_data_uk}.csv"

    return find


@pytest.fixture(scope="module")
def claims(path):
    """Gives a league season's results, or none without its file. An import would also rate them, which is slow."""

    @cache
    def read(file):
        if not file.exists():
            return {}
        found = files.read(file.read_bytes(), str(file), ReadOptions(CATALOGUE, LATER.date())).claims
        return {listing.season: each for listing, each in found.items()}

    return lambda league, season: read(path(league, season)).get(season, [])


def clubs(claims):
    return {claim.home for claim in claims} | {claim.away for claim in claims}


def standings(league, season, claims, moment=LATER):
    """Whether the season was over at that moment, and each club's row."""
    names = dict(enumerate(sorted(clubs(claims)), 1))
    ids = {name: club for club, name in names.items()}
    matches = [
        Match(number, league, season, each.date, ids[each.home], ids[each.away], each.status, *each.goals)
        for number, each in enumerate(claims, 1)
    ]
    spellings = {name_key(name): club for name, club in ids.items()}
    state = LeagueSeason(REGULATIONS, matches, list(names), [], spellings).at(moment)
    return state.finished, {names[row.club]: row for row in state.table()}


def final_bands(league, season, claims):
    finished, rows = standings(league, season, claims)
    assert finished
    return {club: row.band for club, row in rows.items()}


def table(matchweek, league, *options):
    return {row["club"]: row for row in matchweek.rows("table", "--league", league, *options)}


def relegated(rows):
    return {club for club, row in rows.items() if row["relegated"]}


def test_the_championships_deductions_count_from_their_days(matchweek, path):
    matchweek.now = NOW
    matchweek("import", path("england-2", 2025))
    rows = table(matchweek, "E1")
    assert [rows[club]["points"] for club in ("Leicester", "Sheffield Weds", "West Brom")] == [32, -7, 34]
    days = ("2025-10-23", "2025-10-24", "2025-12-01")
    assert [table(matchweek, "E1", "--on", day)["Sheffield Weds"]["deducted"] for day in days] == [0, 12, 18]


def test_derby_went_down_and_reading_stayed_up(matchweek, path):
    matchweek("import", path("england-2", 2021))
    rows = table(matchweek, "E1", "--season", 2021)
    assert (rows["Derby"]["points"], rows["Reading"]["points"]) == (34, 41)
    assert relegated(rows) == {"Peterboro", "Derby", "Barnsley"}


def test_a_deduction_without_a_date_counts_from_the_first_round(matchweek, real_data):
    matchweek.now = "2026-08-20T12:00Z"
    matchweek("import", real_data / "E1_2627_first_round.csv")
    assert {club: row["deducted"] for club, row in table(matchweek, "E1").items() if row["deducted"]} == {
        "Southampton": 4
    }


def test_forfeits_that_the_files_lack_are_counted_once(matchweek, path):
    matchweek.now = NOW
    matchweek("import", path("italy-2", 2024), path("france-2", 2023), path("france-2", 2025))
    italy = table(matchweek, "I2", "--season", 2024)
    assert [italy[club]["points"] for club in ("Pisa", "Brescia", "Cittadella", "Cosenza")] == [76, 39, 39, 30]
    assert relegated(table(matchweek, "F2", "--season", 2023)) == {
        *("Bordeaux", "Quevilly Rouen", "Concarneau", "Valenciennes")
    }
    france = table(matchweek, "F2", "--on", "2025-12-22")
    assert (france["Red Star"]["points"], france["Bastia"]["points"]) == (32, 8)


@pytest.mark.parametrize(
    ("league", "season", "club", "published"),
    [
        ("france-1", 2000, "Rennes", (6, 46, 37, 50)),
        ("france-1", 2000, "Metz", (12, 35, 44, 42)),
        ("france-1", 2000, "Toulouse", (16, 34, 49, 37)),
        ("france-1", 2000, "St Etienne", (17, 42, 56, 34)),
        ("france-2", 2008, "Brest", (14, 45, 50, 45)),
        ("france-2", 2008, "Reims", (20, 40, 51, 36)),
        ("italy-2", 2004, "Verona", (6, 60, 47, 61)),
        ("italy-2", 2004, "Crotone", (16, 48, 45, 50)),
        ("italy-2", 2009, "Ancona", (17, 55, 56, 52)),
        ("spain-2", 2018, "Reus Deportiu", (22, 16, 48, 0)),
        ("spain-2", 2020, "Zaragoza", (15, 37, 43, 50)),
        ("turkey-1", 2024, "Ad. Demirspor", (19, 34, 92, 2)),
    ],
)
def test_rulings_give_the_published_position_goals_and_points(claims, league, season, club, published):
    row = standings(league, season, claims(league, season))[1][club]
    assert (row.position, row.goals_for, row.goals_against, row.points) == published


def test_a_deduction_that_came_in_parts_counts_part_by_part(claims):
    days = [dt.datetime(2023, *day, 12, tzinfo=dt.UTC) for day in ((4, 16), (4, 17), (5, 4), (5, 11))]
    tables = [standings("italy-2", 2022, claims("italy-2", 2022), day)[1] for day in days]
    assert [rows["Reggina"].deducted for rows in tables] == [0, 3, 7, 5]


@pytest.mark.parametrize("league", ["france-1", "france-2"])
def test_france_put_head_to_head_before_goals_scored_in_2017(league):
    assert [REGULATIONS.rules(league, season).tiebreaks[1] for season in (2016, 2017, 2020)] == [
        *("goals_for", "h2h_points", "h2h_points")
    ]


@pytest.mark.parametrize("tier", [1, 2, 3, 4])
def test_englands_promoted_and_relegated_clubs_are_where_the_next_season_has_them(claims, tier):
    league, unchecked = f"england-{tier}", []
    for season in range(2010, 2025):
        stayed = clubs(claims(league, season + 1))
        if not stayed or not claims(league, season):
            unchecked.append(season)
            continue
        above = clubs(claims(f"england-{tier - 1}", season + 1)) if tier > 1 else set()
        bands = final_bands(league, season, claims(league, season))
        assert {club for club in bands if bands[club] is Band.RELEGATION} == bands.keys() - stayed - above, season
        if tier > 1:
            automatic = {club for club in bands if bands[club] in (Band.TITLE, Band.PROMOTION)}
            assert automatic <= above, season
            assert [bands[club] for club in (bands.keys() & above) - automatic] == [Band.PROMOTION_PLAYOFF], season
    assert unchecked == ([2017, 2018, 2019] if tier == 4 else [])


def test_league_two_around_the_seasons_that_only_openfootball_has(matchweek, path, real_data):
    around = {"england-3": (2018, 2019, 2020), "england-4": (2017, 2020)}
    matchweek("import", *(path(league, season) for league, seasons in around.items() for season in seasons))
    matchweek("import", *(real_data / f"web/openfootball/{season}/en.4.json" for season in ("2018-19", "2019-20")))
    for season in (2017, 2018, 2019):
        rows = table(matchweek, "E3", "--season", season)
        stayed, above = (table(matchweek, league, "--season", season + 1).keys() for league in ("E3", "E2"))
        expelled = {"Bury FC"} if season == 2018 else set()  # promoted, but never played in League One
        assert set(list(rows)[:3]) - above == expelled
        assert relegated(rows) == rows.keys() - stayed - above - expelled, season
    assert [(club.split()[0], row["points"]) for club, row in rows.items() if row["relegated"]] == [
        ("Macclesfield", 19)
    ]


@pytest.fixture(scope="module")
def early_claims(real_data):
    """Gives a league season's results in engsoccerdata, which has those from before the other files begin."""

    @cache
    def read(league):
        name, _ = engsoccerdata.LEAGUE_FILES[league]
        file = real_data / f"web/engsoccerdata/data-raw/{name}.csv"
        if not file.exists():
            return {}
        found = engsoccerdata.read(text_of(file.read_bytes()), file.name, CATALOGUE, {league: range(1888, 2000)})
        return {listing.season: each for listing, each in found.claims.items()}

    return lambda league, season: read(league).get(season, []) if league in engsoccerdata.LEAGUE_FILES else []


def test_every_shipped_ruling_names_a_club_of_its_season(claims, early_claims):
    without_file = set()
    for by_league in shipped("rulings.toml").values():
        for league, entries in by_league.items():
            for entry in entries:
                named = {entry[key] for key in ("club", "home", "away") if key in entry}
                named.update(
                    *(entry.get(key, ()) for key in ("order", "placed_last", "relegated", "reprieved", "left"))
                )
                season = entry["season"]
                if entry.get("title_revoked") or (league, season) in BEFORE_ANY_FILE:
                    continue
                early_names = clubs(early_claims(league, season))
                early_names |= {word for name in early_names for word in name.split()}  # it has "Genoa CFC"
                if not (members := clubs(claims(league, season)) or early_names):
                    without_file.add((league, season))
                    tiers = [each.id for each in CATALOGUE.values() if each.pool == CATALOGUE[league].pool]
                    around = range(season - 4, season + 3)
                    members = {club for tier in tiers for near in around for club in clubs(claims(tier, near))}
                assert named and named <= members, (league, entry)
    # The real data lacks these, so their names are looked for in the country's seasons around them.
    assert without_file == {
        *(("england-2", 2026), ("italy-2", 2026), ("england-4", 2019), ("scotland-3", 2023)),
        *(("england-5", season) for season in (2018, 2021, 2022, 2023)),
    }
