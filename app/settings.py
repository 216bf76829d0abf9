"""The WORLDLINK_* variables. docs/settings.md describes each."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from platformdirs import user_cache_path
from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from worldlink.index.errors import InputError
from worldlink.models.choices import Mode

if TYPE_CHECKING:
    from worldlink.models.linker import Linker, Observer


def _split(value: Any) -> Any:
    return value.lower().replace(",", " ").split() if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]
Key = Annotated[SecretStr, Field(min_length=1)]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="WORLDLINK_", env_ignore_empty=True, frozen=True)

    data: Path = Path("data")
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"
    stop_seconds: PositiveInt = 20

    api_key: Key | None = None
    read_key: Key | None = None
    allowed_hosts: CommaSeparated = []
    allowed_origins: CommaSeparated = []

    database_url: SecretStr | None = None
    database_password: SecretStr | None = None
    database_timeout: PositiveFloat = 5

    elasticsearch_url: SecretStr | None = None
    elasticsearch_api_key: SecretStr | None = None
    elasticsearch_username: str | None = None
    elasticsearch_password: SecretStr | None = None
    elasticsearch_ca_certs: Path | None = None
    elasticsearch_prefix: str = "worldlink"
    elasticsearch_timeout: PositiveFloat = 10

    mode: Mode | None = None
    weights: Path | None = None
    base_model: str | None = None
    device: str = "auto"
    threads: PositiveInt | None = None
    cache: Path = Field(default_factory=lambda: user_cache_path("worldlink"))

    link_concurrency: PositiveInt = 8
    link_queue: PositiveInt = 256
    loaded_worlds: PositiveInt = 128
    loaded_models: PositiveInt = 4
    merge_edits: PositiveInt = 1000
    max_upload_bytes: PositiveInt = 16 * 2**30

    job_queue: PositiveInt = 1000
    job_lease_seconds: PositiveFloat = 15
    job_attempts: PositiveInt = 3
    adapt_gpus: PositiveInt = 1

    @classmethod
    def read(cls, **options: Any) -> Self:
        """From the options that are not None, then the environment, then the files of WORLDLINK_SECRETS_DIR."""
        given = {name: value for name, value in options.items() if value is not None}
        try:
            return cls(_secrets_dir=os.environ.get("WORLDLINK_SECRETS_DIR") or None, **given)
        except ValidationError as error:
            first = error.errors()[0]
            detail = f"WORLDLINK_{str(first['loc'][0]).upper()} is not valid: {first['msg']}. Correct it or unset it."
            raise InputError("invalid_setting", detail) from None

    def environment(self) -> dict[str, str]:
        """The variables that give a child process the same settings."""
        return {f"WORLDLINK_{name.upper()}": _as_variable(value) for name, value in self}

    def load_linker(self, observer: Observer | None = None, adapted: Path | None = None) -> Linker:
        from worldlink.models.linker import Linker, Observer  # Seconds of imports that `--help` should not wait for.

        return Linker.load(
            cache=self.cache,
            weights=self.weights,
            base_model=self.base_model,
            adapted=adapted,
            device=self.device,
            threads=self.threads,
            observer=observer or Observer(),
        )


def _as_variable(value: object) -> str:
    if isinstance(value, SecretStr):
        return value.get_secret_value()
    return ",".join(value) if isinstance(value, list) else "" if value is None else str(value)


def reveal(secret: SecretStr | None) -> str | None:
    return None if secret is None else secret.get_secret_value()
