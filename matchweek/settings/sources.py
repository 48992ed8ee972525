"""The `[sources]` table."""

from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from matchweek.sections import Section
from matchweek.settings.values import Url, secret_in, table_defaults


def _contact(text: str) -> str:
    is_address = "@" in text.strip("@") or text.startswith(("https://", "http://"))
    if not (is_address and text.isascii() and text.isprintable()):
        raise ValueError("must be an email or web address in ASCII, such as me@example.org")
    return text


class SourceSettings(Section):
    enabled: bool = True
    url: Url
    pause_seconds: float = Field(default=0.5, ge=0, le=600)


class FootballDataUk(SourceSettings):
    url: Url = "https://football-data.co.uk"


class Openfootball(SourceSettings):
    url: Url = "https://raw.githubusercontent.com/openfootball/football.json/master"
    cups_url: Url = "https://raw.githubusercontent.com/openfootball/champions-league/master"
    pause_seconds: float = Field(default=0.1, ge=0, le=600)


class OpenLigaDb(SourceSettings):
    url: Url = "https://api.openligadb.de"
    # By cup, in place of finding them.
    shortcuts: dict[str, Annotated[str, Field(pattern=r"^[\w.-]{1,50}$")]] = Field(default={})


class Engsoccerdata(SourceSettings):
    url: Url = "https://raw.githubusercontent.com/jalapic/engsoccerdata/master"


class Wikipedia(SourceSettings):
    url: Url = "https://en.wikipedia.org"
    contact: Annotated[str, AfterValidator(_contact)] | None = None


class FootballDataOrg(SourceSettings):
    url: Url = "https://api.football-data.org/v4"
    pause_seconds: float = Field(default=6.5, ge=0, le=600)  # the free plan allows ten requests a minute
    token: SecretStr | None = None
    token_file: Path | None = None

    def secret(self) -> str | None:
        return secret_in(self.token, self.token_file)


class Sources(Section):
    football_data_uk: FootballDataUk = table_defaults()
    openfootball: Openfootball = table_defaults()
    openligadb: OpenLigaDb = table_defaults()
    engsoccerdata: Engsoccerdata = table_defaults()
    wikipedia: Wikipedia = table_defaults()
    football_data_org: FootballDataOrg = table_defaults()
