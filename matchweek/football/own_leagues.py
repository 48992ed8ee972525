"""The user's own leagues and cups: their entries in the catalogue and the rulebook, and the settings for a new one."""

import re
from collections.abc import Sequence
from itertools import chain, count

from matchweek.decoding import without_controls
from matchweek.errors import UsageError
from matchweek.football.claims.inferring import ANY_CLUBS, ANY_LEGS
from matchweek.football.clubs.names import name_key
from matchweek.football.competitions import NO_TIER, OWN_PREFIX, Catalogue, Competition
from matchweek.football.records import Claim
from matchweek.phase_settings import KnockoutSettings
from matchweek.rulebook import Format, Rulebook, RuleChange
from matchweek.settings import Settings
from matchweek.settings.own_competitions import MAX_ID_LENGTH, MAX_NAME_LENGTH, RESERVED_IDS, OwnCup, OwnLeague

# football-data.co.uk's files from outside Europe. Its fixture list names their country, and not their code.
COUNTRIES_BY_CODE = {"ARG": "Argentina", "BRA": "Brazil", "CHN": "China", "JPN": "Japan", "MEX": "Mexico", "USA": "USA"}
_ZONES_BY_CODE = {
    "ARG": "America/Argentina/Buenos_Aires",
    "BRA": "America/Sao_Paulo",
    "CHN": "Asia/Shanghai",
    "JPN": "Asia/Tokyo",
    "MEX": "America/Mexico_City",
    "USA": "America/New_York",
}
SPRING_OPENINGS = range(2, 7)  # a league whose first match is in one of these months plays by the calendar year
# Those that are not one table. Their files name no conference, zone or round, so only Mexico's halves can be told.
FORMATS_BY_CODE: dict[str, Format] = {"ARG": "unknown", "MEX": "halves", "USA": "unknown"}


def with_own_competitions(shipped: Catalogue, settings: Settings) -> Catalogue:
    """Return a catalogue with the user's leagues and then their cups last. Raises UsageError if one does not fit in."""
    catalogue = shipped
    for league in settings.own_leagues:
        for setting, value in (("id", league.id), ("code", league.code)):
            _refuse_if_taken(catalogue, f"own_leagues.{setting}", value)
        catalogue = Catalogue([*catalogue.values(), _league(league)])
    own_ids = [league.id for league in settings.own_leagues]
    for cup in settings.own_cups:
        _refuse_if_taken(catalogue, "own_cups.id", cup.id)
        named = catalogue.named(cup.league)
        if named is None or named.id not in own_ids:
            advice = f"those are {', '.join(own_ids)}" if own_ids else "add it there first"
            raise UsageError(f"own_cups.league: {cup.league!r} is not one of [[own_leagues]]; {advice}")
        catalogue = Catalogue([*catalogue.values(), _cup(cup, named)])
    return catalogue


def _refuse_if_taken(catalogue: Catalogue, setting: str, value: str | None) -> None:
    other = catalogue.named(value) if value else None
    if other:
        advice = f"choose another, or list {other.id} under `{other.kind}s`" if other.scale else "choose another"
        raise UsageError(f"{setting}: {value!r} already stands for {other.name}; {advice}")


def _league(league: OwnLeague) -> Competition:
    return Competition(
        id=league.id,
        given_name=league.name,
        pool=OWN_PREFIX + league.id,
        country_name=COUNTRIES_BY_CODE.get(league.code or "", ""),
        timezone=league.timezone.key,
        season_starts=league.season_starts,
        football_data_uk=league.code,
        extra=league.code is not None,
    )


def _cup(cup: OwnCup, league: Competition) -> Competition:
    return Competition(
        id=cup.id,
        given_name=cup.name,
        pool=league.pool,
        country_name=league.country_name,
        timezone=league.timezone,
        tier=NO_TIER,
        season_starts=league.season_starts,
        league=league.id,
    )


def _format_of(league: OwnLeague) -> RuleChange:
    """Return an own league's rules as far as its entry tells them. Its size and legs are open unless it sets them."""
    known_format = FORMATS_BY_CODE.get(league.code or "")
    usual_legs = 1 if known_format == "halves" else ANY_LEGS
    return RuleChange.model_construct(
        league=league.id,
        clubs=league.clubs or ANY_CLUBS,
        legs=league.legs or usual_legs,
        format=known_format,
        extra_meetings="refuse",
        top_four=False,
    )


def rulebook_of(settings: Settings) -> Rulebook:
    """Return the user's rulebook, headed by the format of each own league and cup, so that `[[rules]]` win."""
    leagues = [_format_of(league) for league in settings.own_leagues]
    cups = [RuleChange(league=cup.id, phases=[KnockoutSettings(kind="knockout")]) for cup in settings.own_cups]
    return settings.model_copy(update={"rules": [*leagues, *cups, *settings.rules]})


def new_entry(name: str, catalogue: Catalogue) -> dict[str, object]:
    """Return the id and name for a new competition of this name or code, and more if a source has that code."""
    code = name.upper()
    entry: dict[str, object] = {"timezone": _ZONES_BY_CODE[code], "code": code} if code in COUNTRIES_BY_CODE else {}
    name = COUNTRIES_BY_CODE.get(code, without_controls(" ".join(name.split()))[:MAX_NAME_LENGTH])
    # Two characters are left for a number.
    stem = "-".join(re.findall("[a-z0-9]+", name_key(name)))[: MAX_ID_LENGTH - 2].rstrip("-") or "my-league"
    ids = chain([stem], (f"{stem}-{number}" for number in count(2)))
    free_id = next(text for text in ids if not catalogue.named(text) and not re.fullmatch(RESERVED_IDS, text))
    return {"id": free_id, "name": name or free_id, **entry}


def first_month(claims: Sequence[Claim]) -> int:
    """Return the month in which a league's seasons start, going by its matches.

    A wrong month cuts seasons in two, so that each club seems to have played in more of them.
    """
    days = {(claim.date, name) for claim in claims for name in (claim.home, claim.away)}

    def club_seasons(month: int) -> int:
        return len({(day.year - (day.month < month), name) for day, name in days})

    opens_in_spring = bool(days) and min(days)[0].month in SPRING_OPENINGS
    usual = (1, 7) if opens_in_spring else (7, 1)
    return min((*usual, *range(8, 13), *range(6, 1, -1)), key=club_seasons)
