"""A loopback web server that stands in for the sources."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from matchweek.tracker.runtime.home import Home


class Server(ThreadingHTTPServer):
    """`files` maps a path to its body, or to a function that writes the response. Other paths come from `folder`."""

    def __init__(self, folder=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder = folder
        self.files = {}
        self.fault = None  # answers every request while it is set
        self.clock = lambda: Home().now()  # for the Date header; it agrees with the program unless a test sets it
        self.statuses = []
        self.requests = []
        self.headers = []
        self.url = f"http://127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, path = self.server, self.path.lstrip("/")
        server.requests.append(path)
        server.headers.append(dict(self.headers))
        answer = server.fault or server.files.get(path)
        if answer is None and server.folder and (server.folder / path).is_file():
            answer = (server.folder / path).read_bytes()
        if callable(answer):
            answer(self)
        elif answer is None:
            self.respond(404)
        else:
            etag = f'"{hashlib.sha256(answer.encode() if isinstance(answer, str) else answer).hexdigest()}"'
            unchanged = self.headers["If-None-Match"] == etag
            self.respond(304 if unchanged else 200, "" if unchanged else answer, {"ETag": etag})

    def date_time_string(self, timestamp=None):
        return super().date_time_string(self.server.clock().timestamp())

    def respond(self, status, body="", headers=None):
        body = body.encode() if isinstance(body, str) else body
        self.server.statuses.append(status)
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **(headers or {})}.items():
            if value is not None:
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def answer(status, body="", **headers):
    return lambda handler: handler.respond(status, body, {key.replace("_", "-"): v for key, v in headers.items()})
