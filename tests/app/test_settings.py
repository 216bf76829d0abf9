import pytest

from worldlink.app.settings import Settings, reveal
from worldlink.index.errors import InputError


def test_an_option_beats_a_variable_which_beats_a_secret_file(monkeypatch, tmp_path):
    (tmp_path / "worldlink_api_key").write_text("from-file\n")
    (tmp_path / "worldlink_read_key").write_text("from-file\n")
    variables = {"SECRETS_DIR": str(tmp_path), "API_KEY": "", "READ_KEY": "from-variable", "PORT": "1", "HOST": "::1"}
    for name, value in variables.items():
        monkeypatch.setenv(f"WORLDLINK_{name}", value)
    settings = Settings.read(port=2, host=None)
    assert (reveal(settings.api_key), reveal(settings.read_key)) == ("from-file", "from-variable")
    assert (settings.port, settings.host) == (2, "::1")
    assert "from-" not in repr(settings)


def test_a_bad_setting_is_named(monkeypatch):
    monkeypatch.setenv("WORLDLINK_MODE", "quick")
    with pytest.raises(InputError, match=r"WORLDLINK_MODE .*'fast'"):
        Settings.read()


def test_lists_are_separated_by_commas(monkeypatch):
    monkeypatch.setenv("WORLDLINK_ALLOWED_ORIGINS", "https://A.example, http://localhost:3000")
    assert Settings.read().allowed_origins == ["https://a.example", "http://localhost:3000"]


def test_every_setting_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs/settings.md").read_text()
    assert [name for name in Settings.model_fields if f"`WORLDLINK_{name.upper()}`" not in page] == []
