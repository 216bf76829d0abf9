from contextlib import closing

import pytest

from servers.search_proxy import SearchProxy
from worldlink.index.elastic import SearchConfig, SearchServer


@pytest.fixture(params=["as it is", "as elasticsearch"])
def as_elasticsearch(request):
    """OpenSearch gets its own client, or the `elasticsearch` client when the proxy disguises it."""
    return request.param == "as elasticsearch"


@pytest.fixture
def proxy(search_server_url, as_elasticsearch):
    with SearchProxy(search_server_url, as_elasticsearch) as proxy:
        yield proxy


@pytest.fixture
def server(proxy, search_prefix):
    with closing(SearchServer(SearchConfig(proxy.url, prefix=search_prefix))) as server:
        yield server
