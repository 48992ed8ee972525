"""All the words on the site's pages and in its scripts come from the catalogue."""

import re
from gettext import NullTranslations
from html.parser import HTMLParser

from matchweek.football.countries import countries
from matchweek.football.uefa.coefficients import country_name
from matchweek.language import Language, writing_in
from matchweek.report.rendering import asset
from matchweek.report.site import scripts
from tests.published import site_texts
from tests.tracker.publish.cup_world import home_between_legs

READ_ATTRIBUTES = {"title", "aria-label", "alt", "data-picture", "data-picture-note", "data-label", "data-chance-name"}
SAME_IN_EVERY_LANGUAGE = {"Matchweek", "CSV", "JSON", "Kicktipp", "Superbru"}


class Bracketed(NullTranslations):
    """A translation that puts every message in brackets."""

    def gettext(self, message):
        return f"⟦{message}⟧"

    def ngettext(self, singular, plural, number):
        return self.gettext(singular if number == 1 else plural)

    def pgettext(self, context, message):
        return self.gettext(message)


class ReadText(HTMLParser):
    """Gathers what a reader sees or hears of a page."""

    def __init__(self, page):
        super().__init__()
        self.body, self.attributes = [], []
        self.feed(page)

    def handle_starttag(self, tag, attributes):
        self.attributes += [value for name, value in attributes if name in READ_ATTRIBUTES]

    def handle_data(self, data):
        self.body.append(data)


def words_in(text):
    return set(re.findall(r"[^\W\d_]{2,}", text))


def untranslated_words(page):
    read = ReadText(re.sub("<code>.*?</code>", "", page))
    text = " ".join([*read.body, *read.attributes])
    while "⟦" in text:
        text = re.sub("⟦[^⟦⟧]*⟧", " ", text)
    return words_in(text)


def test_no_page_has_a_word_outside_the_catalogue_but_names(tmp_path_factory):
    program = home_between_legs(tmp_path_factory.getbasetemp())
    with writing_in(Language("ja", Bracketed())):  # whose dates have no Latin letters
        contents = program.contents()
        files = site_texts(contents)
    names = [name.removeprefix("data/") for name in files if name.startswith("data/")]
    for club in contents.directory:
        names += [club.full_name, club.where, *club.other_names]
    names += [country_name(row["country"]) for row in contents.extra_places.rows.records()]
    names += [country.name for country in countries().values()]
    for section in contents.competitions:
        names += [section.league.name, section.league.country_name]
    allowed = SAME_IN_EVERY_LANGUAGE | words_in(" ".join(names))
    left = {}
    for name, page in files.items():
        if name.endswith(".html"):
            left |= dict.fromkeys(filter(str.isascii, untranslated_words(page) - allowed), name)
    assert not left, left
    assert '<html lang="ja"' in files["compare.html"]


def test_every_message_of_the_scripts_is_gathered():
    text = "\n".join(asset(f"site/scripts/{name}.js") for name in (*scripts.PARTS, *scripts.SEPARATE_SCRIPTS))
    marked = re.findall(r'\b(?:_|ngettext)\(\s*"([^"]+)"', text)
    gathered = [message if isinstance(message, str) else message[0] for message in scripts.script_messages()]
    assert gathered == marked
    assert "Save picture" in gathered
