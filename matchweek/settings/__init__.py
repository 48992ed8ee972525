"""What users can set, read from `matchweek.toml` and the environment."""

import difflib
import tomllib
from pathlib import Path
from typing import Any, Self, get_args
from zoneinfo import ZoneInfo

import tzlocal
from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict, SettingsError

from matchweek.decoding import decode
from matchweek.errors import UnreadableError, UsageError, validation_message
from matchweek.rulebook import Rulebook
from matchweek.sections import Names, Season, Section
from matchweek.settings.chat import ChatSettings
from matchweek.settings.deploy import DeploySettings
from matchweek.settings.email import EmailSettings
from matchweek.settings.own_competitions import OwnCompetition, OwnCup, OwnLeague
from matchweek.settings.report import ReportSettings
from matchweek.settings.sources import Sources
from matchweek.settings.values import Url, table_defaults

MAX_SETTINGS_BYTES = 1_000_000


class Settings(BaseSettings, Rulebook):
    model_config = SettingsConfigDict(env_prefix="MATCHWEEK_", env_nested_delimiter="__", extra="forbid", frozen=True)

    leagues: Names = ["england-1", "spain-1", "germany-1", "italy-1", "france-1"]
    own_leagues: list[OwnLeague] = []
    own_cups: list[OwnCup] = []
    cups: Names = ["champions-league", "europa-league", "conference-league"]
    first_season: Season = 2000
    timezone: ZoneInfo = Field(default_factory=tzlocal.get_localzone)
    heartbeat_url: Url | None = None
    sources: Sources = table_defaults()
    report: ReportSettings = table_defaults()
    email: EmailSettings | None = None
    chat: ChatSettings = table_defaults()
    deploy: DeploySettings = table_defaults()

    @property
    def own_competitions(self) -> list[OwnCompetition]:
        return [*self.own_leagues, *self.own_cups]

    @property
    def secret_files(self) -> list[Path]:
        files = [self.sources.football_data_org.token_file, self.email and self.email.password_file]
        files += [self.chat.urls_file, self.chat.alert_urls_file]
        return [file.expanduser() for file in files if file]

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        return env_settings, init_settings

    @model_validator(mode="after")
    def _time_has_no_offset(self) -> Self:
        for name, time in (("time", self.report.time), ("look_back_time", self.report.look_back_time)):
            if time.tzinfo is not None:
                raise ValueError(f"report.{name} takes no offset; set timezone instead")
        return self


def load_settings(path: Path) -> Settings:
    """Read the settings from `path`, if it exists. Environment variables override the file."""
    values: dict[str, Any] = {}
    try:
        if path.exists():
            if path.stat().st_size > MAX_SETTINGS_BYTES:
                raise UnreadableError(f"it is larger than {MAX_SETTINGS_BYTES:,} bytes")
            values = tomllib.loads(decode(path.read_bytes()))
        private = [name for name in values if name.startswith("_")]
        if private:  # BaseSettings would take these as options
            raise UnreadableError(f"{private[0]}: unknown setting")
        return Settings(**values)
    except (tomllib.TOMLDecodeError, UnreadableError, SettingsError, OSError) as error:
        raise UsageError(f"{path}: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: its values are nested too deeply") from None
    except ValidationError as error:
        # Pydantic's own text would repeat the value, which may be a secret.
        faults = (_describe(fault["loc"], fault["type"], validation_message(fault)) for fault in error.errors())
        raise UsageError(f"{path}: {'; '.join(faults)}") from None


def setting_names(section: type[BaseModel] = Settings, prefix: str = "") -> list[str]:
    """Every setting, by its dotted name."""
    names = []
    for name, field in section.model_fields.items():
        kinds = (field.annotation, *get_args(field.annotation))
        inner = next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, Section)), None)
        names += [prefix + name, *(setting_names(inner, f"{prefix}{name}.") if inner else [])]
    return names


def _describe(location: tuple[int | str, ...], kind: str, message: str) -> str:
    """The message for one validation error. For an unknown setting it suggests the closest known one."""
    name = ".".join(part for part in location if isinstance(part, str))
    if kind != "extra_forbidden":
        return f"{name}: {message}".removeprefix(": ")
    known = setting_names()
    misplaced = [other for other in known if other.rpartition(".")[2] == str(location[-1]).lower()]
    guesses = difflib.get_close_matches(name.lower(), misplaced or known, n=1, cutoff=0 if misplaced else 0.6)
    return f"{name}: unknown setting" + (f" (did you mean {guesses[0]}?)" if guesses else "")
