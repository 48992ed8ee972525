"""The table of what each kind of derived data depends on.

Derived data is stored with the fingerprint of its entry, and is made again when that changes, so it needs no migration.
A test follows the imports of each entry's code, and fails on any module that the entry does not account for.
"""

from typing import NamedTuple

from matchweek.fingerprints import fingerprint_of

# Any entry may import these without naming them. They carry rows and settings about, and work nothing out.
PLUMBING = ("dependencies.py", "errors.py", "jobs.py", "rows.py", "settings", "store", "tracker/runtime")


class Derived(NamedTuple):
    """A kind of derived data. Its paths are files, folders or glob patterns, named from the package's root."""

    made_by: tuple[str, ...]  # the code that makes it
    uses: tuple[str, ...] = ()  # the other code and data that can change it
    made_from: tuple["Derived", ...] = ()
    unaffected_by: tuple[str, ...] = ()  # code that is imported on the way, but cannot change it

    def paths(self) -> set[str]:
        """Return the paths of all that can change it, with those of the data that it is made from."""
        paths = {*self.made_by, *self.uses}
        for source in self.made_from:
            paths |= source.paths()
        return paths

    def fingerprint(self) -> str:
        """Return a hash of the code and data that can change it, without their comments and docstrings."""
        return fingerprint_of(*sorted(self.paths()))


_READING_SHIPPED_DATA = ("decoding.py", "phase_settings.py", "rulebook.py", "sections.py")
_RECONCILING = ("tracker/derive/reconciling.py", "tracker/derive/registers.py")

CLUBS_AND_MATCHES = Derived(
    made_by=(*_RECONCILING, "store/claims.py", "store/clubs.py", "store/matches.py"),
    uses=("football", *_READING_SHIPPED_DATA),
    # The last two are only told that a match has changed.
    unaffected_by=("language.py", "ratings", "tracker/derive"),
)

# With the European scale and the ranking. A change to a match marks these stale by itself.
RATINGS = Derived(
    made_by=(
        "ratings",
        "tracker/derive/*rating*.py",
        "tracker/derive/european_scale.py",
        "tracker/derive/rankings.py",
        "tracker/derive/years",
        "store/derived/compression.py",
        "store/derived/europe.py",
        "store/derived/prematch.py",
        "store/derived/rating_years.py",
        "store/derived/ranking.py",
        "store/derived/ratings.py",
        "store/derived/rounded_columns.py",
    ),
    uses=(
        "football/*.py",
        "football/claims/inferring.py",
        "football/clubs/members.py",
        "football/clubs/names.py",
        "football/data",
        "football/season",
        "football/uefa",
        *_READING_SHIPPED_DATA,
    ),
    unaffected_by=(*_RECONCILING, "predictor/features.py", "language.py"),  # the steps before and after, and names
)

MODEL = Derived(
    made_by=("predictor/*.py", "tracker/forecast/*models.py", "store/derived/model_cache.py"),
    # Training checks a new model against Elo with these two.
    uses=("predictor/evaluation/baselines.py", "predictor/evaluation/scoring.py", "tracker/query/squads.py"),
    made_from=(RATINGS,),
    unaffected_by=("football/clubs", "football/freshness", "language.py", "tracker/query", *_RECONCILING),
)

# A coming match is forecast again when this changes.
FORECAST_REASONS = Derived(
    made_by=("tracker/forecast/explaining.py",),
    uses=("football", "language.py", "report/text", "tracker/query/*lookup.py"),
    made_from=(MODEL,),
    unaffected_by=("report/contents", "sources", *_RECONCILING),
)

PAIRING_CHANCES = Derived(
    made_by=("tracker/forecast/all_pairings.py", "tracker/forecast/upcoming.py", "store/derived/chance_cache.py"),
    made_from=(MODEL,),
    # At most these give the network's inputs, which are hashed themselves.
    unaffected_by=("football", "language.py", "tracker"),
)

# Of leagues and cups, and the race for the extra Champions League places.
SEASON_ODDS = Derived(
    made_by=("simulation", "tracker/seasons"),
    uses=("football", "tracker/derive", "tracker/forecast", "tracker/query"),
    made_from=(MODEL,),
    unaffected_by=("language.py", "predictor/evaluation", "report", "sources"),
)

BACKTEST = Derived(
    made_by=("predictor/evaluation", "tracker/evaluate"),
    uses=("football", "tracker/derive", "tracker/forecast", "tracker/query"),
    made_from=(MODEL,),
    unaffected_by=("language.py", "report", "simulation", "sources", "tracker/seasons"),
)

# The champions and final places that the site's pages about the past show.
FINAL_TABLES = Derived(
    made_by=("tracker/publish/history/honours.py",),
    made_from=(SEASON_ODDS,),
    unaffected_by=SEASON_ODDS.unaffected_by,
)

SITE = Derived(
    made_by=("report", "templates", "tracker"),
    uses=("language.py", "locale", "sources", "store"),
    made_from=(SEASON_ODDS, BACKTEST),
)
