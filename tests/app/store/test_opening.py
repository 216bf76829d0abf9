from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext
from sqlalchemy import text

from worldlink.app.settings import Settings
from worldlink.app.store.opening import open_database
from worldlink.app.store.tables import metadata
from worldlink.index.errors import InputError


def test_processes_that_start_together_migrate_to_exactly_the_tables(store, tmp_path):
    is_sqlite = store["database_url"].startswith("sqlite")
    settings = [Settings(data=tmp_path / ("shared" if is_sqlite else name), **store) for name in "abc"]
    with ThreadPoolExecutor() as pool:
        for database in list(pool.map(open_database, settings)):
            with closing(database), database.read() as connection:
                assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_newer_folder_is_refused_untouched(tmp_path):
    (tmp_path / "format").write_text("2\n")
    with pytest.raises(InputError, match="later release"):
        open_database(Settings(data=tmp_path))
    assert [path.name for path in tmp_path.iterdir()] == ["format"]


def test_a_newer_schema_is_refused(store, tmp_path):
    settings = Settings(data=tmp_path, **store)
    with closing(open_database(settings)) as database, database.write() as connection:
        connection.execute(text("UPDATE alembic_version SET version_num = '999'"))
    with pytest.raises(InputError, match="format 999"):
        open_database(settings)


@pytest.mark.parametrize("url", ["mysql://user:secret@host/db", "secret", "sqlite://"])
def test_another_database_is_refused_without_showing_its_password(tmp_path, url):
    with pytest.raises(InputError, match="WORLDLINK_DATABASE_URL") as refusal:
        open_database(Settings(data=tmp_path, database_url=url))
    assert "secret" not in refusal.value.detail
