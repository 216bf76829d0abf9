"""docker/make-secrets."""

import os
import subprocess

import pytest


@pytest.fixture
def make_secrets(pytestconfig, tmp_path):
    def make(folder="volume", **given):
        (tmp_path / folder).mkdir(exist_ok=True)
        command = [pytestconfig.rootpath / "docker/make-secrets", tmp_path / folder]
        subprocess.run(command, env={"PATH": os.defpath, **given}, check=True, capture_output=True)
        return {path.name.upper(): path.read_text().strip() for path in (tmp_path / folder).iterdir()}

    return make


def test_secrets_are_random_private_and_made_once(make_secrets, tmp_path):
    first = make_secrets()
    assert make_secrets() == first
    assert len({*first.values(), *make_secrets("other").values()}) == 6
    assert all(len(secret) == 48 for secret in first.values())
    assert {path.stat().st_mode & 0o777 for path in (tmp_path / "volume").iterdir()} == {0o600}


def test_a_given_key_replaces_the_old_one_for_good(make_secrets):
    expected = make_secrets() | {"WORLDLINK_API_KEY": "-n a$b %s\\n"}
    assert make_secrets(WORLDLINK_API_KEY="-n a$b %s\\n") == expected
    assert make_secrets() == expected


def test_the_password_of_an_existing_database_is_not_overwritten(make_secrets):
    first = make_secrets(WORLDLINK_DATABASE_PASSWORD="first")
    with pytest.raises(subprocess.CalledProcessError) as refusal:
        make_secrets(WORLDLINK_DATABASE_PASSWORD="second")
    assert b"WORLDLINK_DATABASE_PASSWORD" in refusal.value.stderr
    assert make_secrets(WORLDLINK_DATABASE_PASSWORD="first") == first
    assert first["WORLDLINK_DATABASE_PASSWORD"] == "first"
