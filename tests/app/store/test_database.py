from contextlib import closing

from worldlink.app.settings import Settings
from worldlink.app.store import worlds
from worldlink.app.store.opening import open_database


def test_the_version_of_sqlite_moves_with_every_commit_and_with_no_read(tmp_path):
    settings = Settings(data=tmp_path)
    with closing(open_database(settings)) as database, closing(open_database(settings)) as other:
        seen = [database.version()]
        for name, writer in {"own": database, "other": other}.items():
            with writer.write() as connection:
                worlds.reserve(connection, name)
                assert database.version() == seen[-1]
            seen.append(database.version())
        database.ping()
        assert database.version() == seen[-1]
    assert len(set(seen) - {None}) == 3
    assert database.version() is None
