"""Signing in, and a server that is down, slow or answers in part."""

import base64
import socket
import ssl
from contextlib import closing

import pytest
import trustme

from servers.bags import Rows, search
from servers.search_proxy import SearchProxy, fail_an_item
from worldlink.index.elastic import IndexMissingError, SearchConfig, SearchServer
from worldlink.index.errors import InputError, UnavailableError

ROWS = Rows([{"name": {"a": 1}}, {"name": {"b": 1}}])
QUERIES = [(5, [("name", "a", 1)]), (5, [("name", "b", 1)])]


def test_a_batch_is_one_request_by_the_servers_own_client(server, proxy):
    server.build("w", "1", ROWS)
    proxy.requests.clear()
    assert search(server.index("w", "1"), QUERIES) == [[0], [1]]
    [(path, headers)] = proxy.requests
    assert path.endswith("/_msearch")
    assert headers["User-Agent"].startswith("elasticsearch-py" if proxy.as_elasticsearch else "opensearch-py")


@pytest.mark.parametrize(("fault", "complaint"), [("down", "cannot be reached"), ("slow", "within 0.5 seconds")])
def test_an_outage_is_reported_and_then_forgotten(server, proxy, search_prefix, fault, complaint):
    server.build("w", "1", ROWS)
    with closing(SearchServer(SearchConfig(proxy.url, prefix=search_prefix, timeout=0.5))) as impatient:
        impatient.ping()
        proxy.fault = fault
        for call in (lambda: search(impatient.index("w", "1"), QUERIES), impatient.ping):
            with pytest.raises(UnavailableError, match=complaint):
                call()
        proxy.fault = None
        impatient.ping()


@pytest.mark.parametrize(
    "spoil",
    [
        fail_an_item,
        lambda reply: reply["responses"].pop(),
        lambda reply: reply["responses"][0].update(timed_out=True),
        lambda reply: reply["responses"][0]["_shards"].update(successful=0),
        lambda reply: reply.clear(),
    ],
    ids=["failed", "left out", "timed out", "shard lost", "empty"],
)
def test_an_answer_in_part_is_no_answer(server, proxy, spoil):
    def intercept(path, body, forward):
        status, reply = forward(body)
        spoil(reply)
        return status, reply

    server.build("w", "1", ROWS)
    proxy.intercept = intercept
    with pytest.raises(UnavailableError) as raised:
        search(server.index("w", "1"), QUERIES)
    assert not isinstance(raised.value, IndexMissingError)


def test_an_error_status_is_reported(server, proxy):
    server.ping()
    proxy.intercept = lambda *_: (503, {"error": {"type": "master_not_discovered_exception"}})
    with pytest.raises(UnavailableError, match="master_not_discovered_exception"):
        server.build("w", "1", ROWS)


def test_a_closed_port_is_reported():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(UnavailableError, match=f"{url} cannot be reached"):
            SearchServer(SearchConfig(url)).ping()


def test_another_kind_of_server_is_reported(search_proxy):
    search_proxy.as_elasticsearch = False
    search_proxy.intercept = lambda *_: (200, {"version": "1.0"})
    with pytest.raises(UnavailableError, match="neither Elasticsearch nor OpenSearch"):
        SearchServer(SearchConfig(search_proxy.url)).ping()


@pytest.mark.parametrize(
    ("credentials", "header"),
    [
        ({"api_key": "c2VjcmV0"}, "ApiKey c2VjcmV0"),
        ({"username": "me", "password": "p@ss:wörd"}, f"Basic {base64.b64encode('me:p@ss:wörd'.encode()).decode()}"),
    ],
)
def test_credentials_are_sent_and_never_shown(proxy, search_prefix, credentials, header):
    config = SearchConfig(proxy.url, prefix=search_prefix, **credentials)
    with closing(SearchServer(config)) as server:
        proxy.authorization = header
        server.build("w", "1", ROWS)
        assert search(server.index("w", "1"), QUERIES) == [[0], [1]]
        proxy.authorization = "Basic other"
        with pytest.raises(UnavailableError, match="refused the credentials") as raised:
            server.ping()
    assert list(credentials.values())[-1] not in f"{raised.value} {config}"


def test_a_private_authority_is_trusted_only_when_named(search_server_url, as_elasticsearch, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with SearchProxy(search_server_url, as_elasticsearch, tls) as proxy:
        with pytest.raises(UnavailableError, match="WORLDLINK_ELASTICSEARCH_CA_CERTS"):
            SearchServer(SearchConfig(proxy.url)).ping()
        with closing(SearchServer(SearchConfig(proxy.url, ca_certs=tmp_path / "ca.pem"))) as server:
            server.ping()


@pytest.mark.parametrize(
    ("settings", "named"),
    [
        ({"url": "localhost:9200"}, "URL"),
        ({"url": "http://localhost:port"}, "URL"),
        ({"url": "http://me:secret@localhost"}, "URL"),
        ({"prefix": "a.b"}, "PREFIX"),
        ({"prefix": "*"}, "PREFIX"),
        ({"username": "me"}, "USERNAME"),
        ({"api_key": "secret", "username": "me", "password": "secret"}, "API_KEY"),
        ({"url": "http://localhost", "ca_certs": __file__}, "CA_CERTS"),
        ({"ca_certs": __file__}, "CA_CERTS"),
    ],
)
def test_a_bad_setting_is_named(settings, named):
    with pytest.raises(InputError, match=f"^WORLDLINK_ELASTICSEARCH_{named} ") as raised:
        SearchConfig(**{"url": "https://localhost", **settings})
    assert "secret" not in raised.value.detail


def test_the_port_follows_the_scheme():
    assert SearchConfig("https://localhost/search/").address == "https://localhost:443/search"
