"""A TCP proxy in front of PostgreSQL, which can misbehave."""

import contextlib
import select
import socket
import socketserver
import threading

from sqlalchemy import make_url

TICK = 0.02


class DatabaseProxy(socketserver.ThreadingTCPServer):
    """Set `fault` at any time: None; "down" hangs up, on open connections too; "slow" holds every byte back."""

    daemon_threads = True
    request_queue_size = 64

    def __init__(self, database_url):
        super().__init__(("127.0.0.1", 0), _Handler)
        url = make_url(database_url)
        self.upstream = (url.host, url.port or 5432)
        self.url = url.set(host="127.0.0.1", port=self.server_address[1]).render_as_string(hide_password=False)
        self.fault = None
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(TICK,), daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()


class _Handler(socketserver.BaseRequestHandler):
    def handle(self):
        proxy = self.server
        with contextlib.suppress(ConnectionError), socket.create_connection(proxy.upstream) as database:
            other = {self.request: database, database: self.request}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not proxy.closing.is_set():
                readable, _, _ = select.select(list(other), [], [], TICK)
                if proxy.fault == "down":
                    return
                if proxy.fault == "slow":
                    proxy.closing.wait(TICK)
                    continue
                for end in readable:
                    if not (data := end.recv(1 << 16)):
                        return
                    other[end].sendall(data)
