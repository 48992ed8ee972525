"""Random amateur seasons with their true tables, and the sheets that secretaries in seven countries would keep."""

import csv
import datetime as dt
import io
from collections import Counter
from typing import NamedTuple

from babel.dates import format_date

from matchweek.football.own_leagues import new_entry, with_own_competitions
from matchweek.settings import Settings
from matchweek.settings.own_competitions import OwnCup, OwnLeague
from tests.shipped import CATALOGUE

CLUBS = ("Ashford", "Birch Rovers", "Köhlerau", "São Bento", "Denton", "L'Étang", "Foxton", "Quarry Lane")
COLUMNS = ("date", "home", "away", "score", "hg", "ag", "status", "notes", "competition", "round")
FIRST_DAYS = (dt.date(2024, 9, 15), dt.date(2025, 1, 19))


def catalogue_with(name, cups=()):
    """The shipped catalogue with a league `valley` of this name, and its cups."""
    league = OwnLeague(id="valley", name=name, timezone="Europe/London", season_starts=7)
    own_cups = [OwnCup(id=new_entry(cup, CATALOGUE)["id"], name=cup, league="valley") for cup in cups]
    return with_own_competitions(CATALOGUE, Settings.model_construct(own_leagues=[league], own_cups=own_cups))


class Language(NamedTuple):
    """One country's habits. They are written here apart from the shipped lists, so that a gap in those shows."""

    titles: str  # of COLUMNS
    between: str
    bye: str
    league: str
    cup: str
    forfeit: str  # beside a score
    forfeited: str  # names the loser
    double: str
    void: str
    abandoned: str
    withdrew: str


# fmt: off
LANGUAGES = {
    "en": Language("Date,Home,Away,Score,Home Goals,Away Goals,Status,Notes,Competition,Round", "-", "BYE", "League",
                   "Cup", "w/o", "{} conceded", "double forfeit", "void", "abandoned", "{} withdrew"),
    "pt": Language("Data,Mandante,Visitante,Placar,Gols Mandante,Gols Visitante,Situação,Obs,Competição,Rodada", " x ",
                   "Folga", "Série A", "Taça", "W.O.", "{} não compareceu", "W.O. duplo", "anulado", "interrompido",
                   "{} desistiu"),
    "es": Language("Fecha,Local,Visitante,Resultado,Goles local,Goles visitante,Estado,Observaciones,Torneo,Jornada",
                   " - ", "Descansa", "Primera División", "Copa", "incomparecencia", "no se presentó {}",
                   "doble incomparecencia", "anulado", "suspendido", "{} retirado"),
    "de": Language("Datum,Heim,Gast,Ergebnis,Tore Heim,Tore Gast,Status,Bemerkung,Wettbewerb,Spieltag", ":",
                   "spielfrei", "Kreisliga B", "Pokal", "kampflos", "{} nicht angetreten", "Nichtantritt beide",
                   "annulliert", "Abbruch", "{} zurückgezogen"),
    "fr": Language("Date,Domicile,Extérieur,Score,Buts domicile,Buts extérieur,Statut,Remarques,Compétition,Journée",
                   " - ", "Exempt", "Championnat", "Coupe", "forfait", "forfait de {}", "double forfait", "invalidé",
                   "match arrêté", "forfait général de {}"),
    "it": Language("Data,Casa,Ospite,Risultato,Gol casa,Gol ospite,Stato,Note,Competizione,Giornata", "-", "Riposa",
                   "Campionato", "Coppa", "a tavolino", "rinuncia {}", "doppia rinuncia", "annullata", "sospesa",
                   "{} ritirata"),
    "nl": Language("Datum,Thuis,Uit,Uitslag,Doelpunten thuis,Doelpunten uit,Status,Opmerking,Competitie,Speelronde",
                   " - ", "vrij", "4e klasse", "Beker", "reglementair", "{} niet opgekomen", "dubbel forfait",
                   "ongeldig", "gestaakt", "{} teruggetrokken"),
}
# fmt: on


class Game(NamedTuple):
    day: dt.date
    round: int | None  # None in the cup
    home: str
    away: str | None  # None for a bye
    kind: str  # played, forfeit, walkover, double, void, abandoned or withdrew
    goals: tuple[int, int] = (0, 0)  # in a walkover and a withdrawal, the club with none is the one that is named


def random_season(rng):
    """A double round robin, in which one club may withdraw, and the first round of a cup."""
    clubs = rng.sample(CLUBS, rng.randint(5, 8))
    circle = [*clubs, None] if len(clubs) % 2 else list(clubs)
    rounds, first_day = 2 * (len(circle) - 1), rng.choice(FIRST_DAYS)
    leaver, leaves_after = rng.choice([None, clubs[0]]), rng.randint(2, rounds - 3)
    games = []
    for number in range(1, rounds + 1):
        day = first_day + dt.timedelta(weeks=2 * (number - 1))  # from January, the season overruns into July
        for place in range(len(circle) // 2):
            pair = (circle[place], circle[-1 - place])
            home, away = pair if number <= rounds / 2 else pair[::-1]
            kind = rng.choices(["played", "forfeit", "walkover", "double", "void", "abandoned"], [16, 2, 2, 1, 1, 1])[0]
            goals = (
                rng.choice([(3, 0), (0, 3)])
                if kind in ("forfeit", "walkover")
                else (rng.randint(0, 6), rng.randint(0, 4))
            )
            if leaver and leaver in pair and number > leaves_after:
                kind, goals = "withdrew", (0, 3) if home == leaver else (3, 0)
            games.append(Game(day, number, home or away, away if home else None, kind, goals))
        circle.insert(1, circle.pop())
    cup_day = first_day + dt.timedelta(weeks=3)
    games += [Game(cup_day, None, clubs[place], clubs[place + 1], "played", (4, 1)) for place in (1, 3)]
    return sorted(games, key=lambda game: game.day), leaver


def true_table(games, struck_out):
    """Each club's matches, goals for and against, and points. The results of the club `struck_out` are void."""
    totals = {name: Counter() for name in CLUBS}
    for game in games:
        is_league_match = game.round and game.away
        if (
            not is_league_match
            or game.kind in ("void", "abandoned", "withdrew")
            or struck_out in (game.home, game.away)
        ):
            continue
        goals = (0, 0) if game.kind == "double" else game.goals
        for club, (scored, conceded) in ((game.home, goals), (game.away, goals[::-1])):
            points = 3 if scored > conceded else int(scored == conceded and game.kind != "double")
            totals[club].update(played=1, goals_for=scored, goals_against=conceded, points=points)
    columns = ("played", "goals_for", "goals_against", "points")
    return {club: tuple(total[column] for column in columns) for club, total in totals.items() if total}


def random_sheet(rng, games):
    """The bytes of a season in a random language, layout and encoding."""
    code = rng.choice(list(LANGUAGES))
    language = LANGUAGES[code]
    titles = dict(zip(COLUMNS, language.titles.split(","), strict=True))
    score_columns = rng.choice([["score"], ["hg", "ag"]])
    columns = ["date", "home", "away", *score_columns, "status", "notes", "competition", "round"]
    rng.shuffle(columns)
    date_form = rng.choice(["yyyy-MM-dd", "dd.MM.yyyy", "EEE dd/MM/yy", "d MMM yyyy", "long", "full"])
    text = io.StringIO()
    writer = csv.DictWriter(text, columns, delimiter=rng.choice(",;\t"), extrasaction="ignore")
    writer.writerow(titles)
    for game in games:
        cells = {"date": format_date(game.day, date_form, code), "home": game.home, "away": game.away or language.bye}
        cells |= {"competition": language.league if game.round else language.cup, "round": game.round}
        writer.writerow(cells | (_result_cells(rng, game, language, "score" in columns) if game.away else {}))
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "cp1252", "utf-16"]))


def _result_cells(rng, game, language, has_score_column):
    cells = {}
    if game.kind in ("played", "forfeit") or (game.kind in ("double", "void", "abandoned") and rng.random() < 0.5):
        home, away = (0, 0) if game.kind == "double" else game.goals
        cells = {"score": f"{home}{language.between}{away}", "hg": home, "ag": away}
    if game.kind == "played":
        return cells
    loser = game.home if game.goals[0] < game.goals[1] else game.away
    words = language.forfeited if game.kind == "walkover" else getattr(language, game.kind)
    places = ["status", "score"] if has_score_column else ["status"]
    if not (cells and game.kind == "abandoned"):  # beside a score, "suspended" in a note may be a player
        places.append("notes")
    place = rng.choice(places)
    return cells | {place: f"{cells.get(place, '')} {words.format(loser)}".strip()}
