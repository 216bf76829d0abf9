"""Real servers for the tests marked `servers`. `scripts/test-servers start` starts them and prints these variables.

TEST_OPENSEARCH_URL     OpenSearch, with security off
TEST_POSTGRES_URL       PostgreSQL, as a user who may create databases
TEST_ELASTICSEARCH_URL  a real Elasticsearch, with security off, to use in place of OpenSearch
"""

import os
import secrets

import pytest
import urllib3
from sqlalchemy import NullPool, create_engine, make_url, text

from servers.database_proxy import DatabaseProxy
from servers.search_proxy import SearchProxy


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"search_server_url", "postgres_server_url"} & set(item.fixturenames):
            item.add_marker(pytest.mark.servers)


def missing(what):
    """Skips the test, but in CI fails it, so that none is left out unseen."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"Needs {what}.")


def required(variable):
    return os.environ.get(variable) or missing(f"{variable} (see scripts/test-servers) and the `servers` mark")


@pytest.fixture(scope="session")
def search_server_url():
    return (os.environ.get("TEST_ELASTICSEARCH_URL") or required("TEST_OPENSEARCH_URL")).rstrip("/")


@pytest.fixture
def search_prefix(search_server_url):
    """An index prefix for this test alone. Whatever begins with it is deleted afterwards."""
    prefix = f"test-{secrets.token_hex(4)}"
    yield prefix
    for index in urllib3.request("GET", f"{search_server_url}/{prefix}*/_alias", timeout=60).json():
        urllib3.request("DELETE", f"{search_server_url}/{index}", timeout=60)


@pytest.fixture
def search_proxy(search_server_url):
    """Its `url` answers as Elasticsearch does, so it is served by the `elasticsearch` client."""
    with SearchProxy(search_server_url, as_elasticsearch=True) as proxy:
        yield proxy


@pytest.fixture(scope="session")
def postgres_server_url():
    return make_url(required("TEST_POSTGRES_URL"))


@pytest.fixture
def postgres_url(postgres_server_url):
    """The URL of an empty database for this test alone."""
    name = f"test_{secrets.token_hex(4)}"
    admin_url = postgres_server_url.set(drivername="postgresql+psycopg")
    with create_engine(admin_url, isolation_level="AUTOCOMMIT", poolclass=NullPool).connect() as admin:
        admin.execute(text(f"CREATE DATABASE {name}"))
        yield postgres_server_url.set(database=name).render_as_string(hide_password=False)
        admin.execute(text(f"DROP DATABASE {name} WITH (FORCE)"))


@pytest.fixture
def postgres_proxy(postgres_url):
    """Its `url` leads to the database of `postgres_url`."""
    with DatabaseProxy(postgres_url) as proxy:
        yield proxy
