"""An HTTP proxy in front of the search server, which can pass OpenSearch off as Elasticsearch, and can misbehave."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import urllib3

# The `elasticsearch` client asks for application/vnd.elasticsearch+json; compatible-with=8, which OpenSearch refuses.
VENDOR_TYPE = re.compile(r"vnd\.elasticsearch\+|; ?compatible-with=\d+")


def fail_an_item(reply):
    reply["responses"][-1] = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue full"}}


class SearchProxy(ThreadingHTTPServer):
    """Set these at any time.

    fault: None; "down" hangs up; "slow" never answers; "partial" fails one item inside each `_msearch`'s 200.
    authorization: the header that a request must carry.
    intercept: a function of (path, body, forward) that returns (status, reply); `forward(body)` asks the server.
    """

    def __init__(self, upstream, as_elasticsearch, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.upstream = urllib3.connection_from_url(upstream, maxsize=16, retries=False, timeout=120)
        self.as_elasticsearch = as_elasticsearch or "X-Elastic-Product" in self.upstream.request("HEAD", "/").headers
        self.fault = self.authorization = None
        self.intercept = lambda path, body, forward: forward(body)
        self.requests = []
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self.upstream.close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def relay(self):
        proxy, fault = self.server, self.server.fault
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.partition("?")[0]
        proxy.requests.append((path, self.headers))
        if fault == "slow":
            proxy.closing.wait()
        if fault == "down" or proxy.closing.is_set():
            self.close_connection = True
        elif proxy.authorization not in (None, self.headers.get("Authorization")):
            self.answer(401, {"status": 401, "error": {"type": "security_exception", "reason": "not authenticated"}})
        else:
            status, reply = proxy.intercept(path, body, self.forward)
            if fault == "partial" and path.endswith("_msearch"):
                fail_an_item(reply)
            self.answer(status, reply)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = relay

    def forward(self, body):
        headers = {name: self.headers[name] for name in ("Accept", "Content-Type") if name in self.headers}
        if self.server.as_elasticsearch:
            headers = {name: VENDOR_TYPE.sub("", value) for name, value in headers.items()}
        response = self.server.upstream.urlopen(self.command, self.path, body or None, headers)
        return response.status, json.loads(response.data) if response.data else None

    def answer(self, status, reply):
        data = b"" if reply is None or self.command == "HEAD" else json.dumps(reply).encode()
        self.send_response(status)
        vendor = self.server.as_elasticsearch and VENDOR_TYPE.search(self.headers.get("Accept", ""))
        self.send_header("Content-Type", self.headers["Accept"] if vendor else "application/json")
        self.send_header("Content-Length", str(len(data)))
        if self.server.as_elasticsearch:
            self.send_header("X-Elastic-Product", "Elasticsearch")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *_):
        pass
