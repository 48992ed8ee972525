"""Numbers, dates, lists and the names of bands, in the language being written.

Babel takes some hundredths of a second to load, so each function imports it when it is first needed.
"""

import datetime as dt
import re
from collections.abc import Collection, Sequence
from decimal import Decimal
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from matchweek.football.clubs.names import name_key
from matchweek.football.competitions import Competition
from matchweek.football.season.bands import Band
from matchweek.language import N_, Language, _, current_language, pgettext, translated_name

CACHE_SIZE = 16_384  # for each kind of formatting; more than a site has different dates or numbers
SLUG_LENGTH = 60


class BandWords(NamedTuple):
    """The words for a band, which is a range of final positions such as the relegation places."""

    heading: str  # of a table's column: "Top four"
    name: str  # the same within a line: "top four"
    chance: str  # "top-four chance"
    race: str  # "race for the top four"


_BAND_MESSAGES = {
    Band.TITLE: (N_("Title"), N_("title"), N_("title chance"), N_("title race")),
    Band.TOP4: (N_("Top four"), N_("top four"), N_("top-four chance"), N_("race for the top four")),
    Band.CHAMPIONS_LEAGUE: (
        N_("Champions League"),
        N_("Champions League"),
        N_("Champions League chance"),
        N_("race for the Champions League"),
    ),
    Band.TOP5: (N_("Top five"), N_("top five"), N_("top-five chance"), N_("race for the top five")),
    Band.TOP6: (N_("Top six"), N_("top six"), N_("top-six chance"), N_("race for the top six")),
    Band.EUROPE: (
        N_("Europe, domestic cups aside"),
        N_("Europe, domestic cups aside"),
        N_("European chance"),
        N_("race for Europe, domestic cups aside"),
    ),
    Band.PROMOTED: (N_("Promotion"), N_("promotion"), N_("promotion chance"), N_("promotion race")),
    Band.PROMOTION: (
        N_("Automatic promotion"),
        N_("automatic promotion"),
        N_("automatic promotion chance"),
        N_("race for automatic promotion"),
    ),
    Band.PROMOTION_PLAYOFF: (N_("Play-offs"), N_("play-offs"), N_("play-off chance"), N_("race for the play-offs")),
    Band.RELEGATION_PLAYOFF: (
        N_("Rel. play-off"),
        N_("rel. play-off"),
        N_("relegation play-off chance"),
        N_("relegation fight"),
    ),
    Band.RELEGATION: (N_("Relegation"), N_("relegation"), N_("relegation chance"), N_("relegation fight")),
    Band.RELEGATED: (N_("Relegation"), N_("relegation"), N_("relegation chance"), N_("relegation fight")),
    Band.TOP8: (N_("Top eight"), N_("top eight"), N_("top-eight chance"), N_("race for the top eight")),
    Band.TOP24: (N_("Top 24"), N_("top 24"), N_("top-24 chance"), N_("race for the top 24")),
    Band.LAST_32: (N_("Last 32"), N_("last 32"), N_("last-32 chance"), N_("race for the last 32")),
    Band.LAST_16: (N_("Last 16"), N_("last 16"), N_("last-16 chance"), N_("race for the last 16")),
    Band.QUARTER_FINAL: (
        N_("Quarter-final"),
        N_("quarter-final"),
        N_("quarter-final chance"),
        N_("race for the quarter-finals"),
    ),
    Band.SEMI_FINAL: (N_("Semi-final"), N_("semi-final"), N_("semi-final chance"), N_("race for the semi-finals")),
    Band.FINAL: (N_("Final"), N_("final"), N_("chance of reaching the final"), N_("race for the final")),
}


class _TranslatedBandWords:
    """The words for each band, in whichever language is being written when they are looked up."""

    def __getitem__(self, band: Band) -> BandWords:
        return BandWords._make(map(_, _BAND_MESSAGES[band]))


BAND_WORDS = _TranslatedBandWords()
RELEGATION_BANDS = (Band.RELEGATION_PLAYOFF, Band.RELEGATION, Band.RELEGATED)
UNCONFIRMED = N_(
    "An unconfirmed match has its date only from a provisional schedule, and may be played on another day."
)
# What each forecaster of the track record is, by its name there.
FORECASTERS = {
    N_("Matchweek without odds"): N_("The model’s view before it is shown a match’s own odds."),
    N_("Base rates"): N_(
        "Knows nothing of the clubs. It gives every match the usual share of home wins, draws and away wins."
    ),
    N_("Elo softmax"): N_(
        "A simple formula that turns the gap between the two Elo ratings into three chances, and no more."
    ),
    N_("Bet365"): N_("One bookmaker’s odds from before the match, with its margin taken out."),
    N_("Average odds"): N_("The average of many bookmakers’ odds from before the match, with their margin taken out."),
    N_("Closing odds"): N_(
        "The bookmakers’ odds at kick-off, when the line-ups are known. They are the hardest to beat."
    ),
}


def band_words(band: Band, league: Competition, *, named: bool = False) -> BandWords:
    """The words for a band, with its competition's name if that is a cup or is to be `named`."""
    words = BAND_WORDS[band]
    # These places are named after another competition, so the league's name would run into theirs.
    if named and band is Band.CHAMPIONS_LEAGUE:
        return words._replace(heading=_("Champions League place"), chance=_("Champions League qualification chance"))
    if named and band is Band.EUROPE:
        return words._replace(heading=_("European place"), chance=_("European qualification chance"))
    if not (named or league.is_cup):
        return words
    # Translators: as in "Premier League top four".
    name = _("%(competition)s %(band)s", competition=league.name, band=words.name)
    # Translators: as in "Premier League title chance".
    chance = _("%(competition)s %(chance)s", competition=league.name, chance=words.chance)
    # Translators: as in "Europa League race for the top eight".
    race = _("%(competition)s %(race)s", competition=league.name, race=words.race)
    return BandWords(capitalised(name), name, chance, race)


def not_published(cup: Competition, day: dt.date) -> str:
    """The sentence for a cup of which the season under way on a day is not stored, or for an empty own league."""
    if cup.scale is None:
        return _("No match of %(competition)s has been imported yet.", competition=cup.name)
    season = cup.season_label(cup.season_of(day))
    return _("No source has the %(competition)s of %(season)s yet.", competition=cup.name, season=season)


def translated_country(name: str) -> str:
    """A country's name in the current language, given its English name in the shipped data."""
    return pgettext("country", name)


def translated_club(full_name: str) -> str:
    """A club's full name in the current language, as in "Köln" for "Cologne"."""
    return translated_name("club", full_name)


def tone(band: Band) -> str:
    """The CSS class that colours a band: "bad" for relegation, "middling" for a cup's play-offs, or else "good"."""
    if band in RELEGATION_BANDS:
        return "bad"
    return "middling" if band is Band.TOP24 else "good"


def capitalised(text: str) -> str:
    """The text with a capital first letter, and the rest as it is."""
    return text[:1].upper() + text[1:]


def number(value: float, digits: int = 0) -> str:
    """A count or an amount with its thousands marked, as in "1,200"."""
    return _localised(f"{value:.{digits}f}", grouped=True)


def decimal(value: float, digits: int = 1) -> str:
    """A number with so many decimals and no mark for thousands, as in "1.5" or "1850.3"."""
    return _localised(f"{value:.{digits}f}", grouped=False)


def _localised(rounded: str, *, grouped: bool) -> str:
    if rounded.isdigit() and (len(rounded) <= 3 or not grouped):
        return rounded  # no language marks anything in it, so Babel need not be loaded
    return _format_number(rounded, grouped, current_language().locale)


@lru_cache(CACHE_SIZE)
def _format_number(rounded: str, grouped: bool, locale: str) -> str:
    from babel.numbers import format_decimal

    decimals = len(rounded.partition(".")[2])
    pattern = "#,##0." + "0" * decimals if decimals else "#,##0"
    return format_decimal(Decimal(rounded), pattern, locale, group_separator=grouped)


def percentage(value: float, digits: int = 0) -> str:
    """A number out of 100 with its sign, as in "45%" for 45."""
    return with_percent_sign(decimal(value, digits))


def with_percent_sign(figure: str) -> str:
    return pgettext("percentage", "%(number)s%%", number=figure)


def percent(chance: float) -> str:
    """A chance as a whole percentage. Only a certainty reads 0% or 100%; near it, "<1%" or ">99%"."""
    whole = round(chance * 100)
    if whole == 0 and chance > 0:
        return "<" + percentage(1)
    if whole == 100 and chance < 1:
        return ">" + percentage(99)
    return percentage(whole)


def shares(chances: Sequence[float]) -> list[int]:
    """A match's chances as whole percentages of at least 1 that add up to 100, rounded by largest remainder."""
    exact = [100 * chance / sum(chances) for chance in chances]
    whole = [max(1, int(share)) for share in exact]
    while sum(whole) < 100:
        whole[max(range(len(whole)), key=lambda place: exact[place] - whole[place])] += 1
    while sum(whole) > 100:
        whole[whole.index(max(whole))] -= 1
    return whole


def signed(value: float, digits: int = 0) -> str:
    """A number with its sign, as in "+3" or "−0.3". One that rounds to zero has no sign."""
    text = decimal(abs(value), digits)
    if round(value, digits) == 0:
        return text
    return f"+{text}" if value > 0 else f"−{text}"


def ordinal(position: int) -> str:
    """A position as in "1st" or "22nd"."""
    return as_ordinal(str(position), _ordinal_form(position, current_language().locale))


def as_ordinal(position: str, form: str) -> str:
    """A position with the ending of one of the Unicode CLDR's categories, such as "two" for 2 and 22."""
    # Translators: a position such as "1st". The contexts are the Unicode CLDR's categories of ordinal numbers.
    if form == "one":
        return pgettext("ordinal: one", "%(number)sst", number=position)
    if form == "two":
        return pgettext("ordinal: two", "%(number)snd", number=position)
    if form == "few":
        return pgettext("ordinal: few", "%(number)srd", number=position)
    return pgettext("ordinal: other", "%(number)sth", number=position)


@lru_cache(CACHE_SIZE)
def _ordinal_form(position: int, locale: str) -> str:
    from babel import Locale

    return Locale.parse(locale).ordinal_form(position)


def counted(amount: int, noun: str) -> str:
    """A number with its noun, as in "1 match" or "1,200 matches", for the owner's messages. Those are in English."""
    if amount == 1:
        return f"1 {noun}"
    return f"{amount:,} {noun}es" if noun.endswith("ch") else f"{amount:,} {noun}s"


def listed(words: Sequence[str], language: Language | None = None) -> str:
    """The words joined as in "a, b and c", by default in the language being written."""
    if len(words) < 2:
        return "".join(words)
    return _format_list(tuple(map(str, words)), (language or current_language()).locale)


@lru_cache(CACHE_SIZE)
def _format_list(words: tuple[str, ...], locale: str) -> str:
    from babel.lists import format_list

    text, last = format_list(words, locale=locale), words[-1]
    # Spanish has "e" for "y" before the sound of an i, as in "Milan e Inter". Browsers know that, and Babel does not.
    if locale.partition("_")[0] == "es" and re.match("(?i)i|hi(?![ae])", last):
        return f"{text.removesuffix(f' y {last}')} e {last}"
    return text


def pairing(home: str, away: str) -> str:
    """A match that has no score, as in "Leeds v Fulham"."""
    return _("%(home)s v %(away)s", home=home, away=away)


def seasons_spanned(first: str, last: str) -> str:
    """Some seasons in a row, given the labels of the first and the last, as in "2020/21 to 2025/26"."""
    return first if first == last else pgettext("seasons", "%(first)s to %(last)s", first=first, last=last)


def sentences(*parts: str | None) -> str:
    """Whole sentences as one paragraph. Empty ones are left out."""
    return " ".join(filter(None, parts))


def formatted_date(day: dt.date, pattern: str) -> str:
    """A day in one of the Unicode CLDR's date patterns, such as "d MMM"."""
    if isinstance(day, dt.datetime):
        day = day.date()
    if day.day == 1:
        # Translators: what stands for the day's number on the first of a month, such as d'er' in French.
        first = pgettext("date pattern", "d")
        pattern = re.sub(r"'[^']*'|\bd\b", lambda field: first if field[0] == "d" else field[0], pattern)
    return _format_date(day, pattern, current_language().locale)


@lru_cache(CACHE_SIZE)
def _format_date(day: dt.date, pattern: str, locale: str) -> str:
    from babel.dates import format_date

    # British English has "Sept" where every other month has three letters.
    return format_date(day, pattern, "en" if locale == "en_GB" else locale)


def short_month(day: dt.date) -> str:
    """A day's month as in "Feb"."""
    return formatted_date(day, "LLL")


def short_month_and_year(day: dt.date) -> str:
    """A day's month as in "Feb ’26"."""
    return formatted_date(day, pgettext("date pattern", "LLL ’yy"))


def day_month(day: dt.date) -> str:
    """A day as in "7 Feb"."""
    # Translators: each "date pattern" is in the Unicode CLDR's notation.
    return formatted_date(day, pgettext("date pattern", "d MMM"))


def short_date(day: dt.date) -> str:
    """A day as in "7 Feb 2026"."""
    return formatted_date(day, pgettext("date pattern", "d MMM y"))


def short_day(day: dt.date) -> str:
    """A day as in "Sat 7 Feb"."""
    return formatted_date(day, pgettext("date pattern", "EEE d MMM"))


def day_full_month(day: dt.date) -> str:
    """A day as in "7 February"."""
    return formatted_date(day, pgettext("date pattern", "d MMMM"))


def long_day(day: dt.date) -> str:
    """A day as in "Saturday 7 February"."""
    return formatted_date(day, pgettext("date pattern", "EEEE d MMMM"))


def full_date(day: dt.date) -> str:
    """A day as in "Saturday 7 February 2026"."""
    return formatted_date(day, pgettext("date pattern", "EEEE d MMMM y"))


def month_and_year(day: dt.date) -> str:
    """A day's month as in "February 2026"."""
    return formatted_date(day, pgettext("date pattern", "LLLL y"))


def clock(instant: dt.datetime | None) -> str:
    """The time as in "15:00", or "TBC" if it is not known."""
    if instant is None:
        return pgettext("kick-off time to be confirmed", "TBC")
    return _format_time(instant.time(), current_language().locale)


@lru_cache(CACHE_SIZE)
def _format_time(time: dt.time, locale: str) -> str:
    from babel.dates import format_time

    return format_time(time, "short", locale=locale)


def slug(name: str, taken: Collection[str]) -> str:
    """A form of the name that is safe in file names and URLs, numbered if it is already in `taken`."""
    stem = "-".join(re.findall("[a-z0-9]+", name_key(name)))[:SLUG_LENGTH]
    candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(candidate for candidate in candidates if candidate not in taken)
