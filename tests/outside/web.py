"""A web server on loopback that remembers its requests. `/status/404` answers with that status."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@contextmanager
def serving():
    seen, ended = [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            address, body = urlsplit(self.path), self.rfile.read(int(self.headers["Content-Length"] or 0)).decode()
            query = dict(parse_qsl(address.query, keep_blank_values=True))
            seen.append({"method": self.command, "path": address.path, "query": query, "headers": self.headers, "body": body})
            if address.path == "/silent":
                ended.wait()
                return
            special = {"/large": b"x" * (2 << 20), "/gbk": "中文".encode("gbk")}
            text = special.get(address.path, json.dumps({"echo": query or body}).encode())
            self.send_response(int(address.path[8:]) if address.path.startswith("/status/") else 200)
            self.send_header("Content-Type", "text/plain; charset=gbk" if address.path == "/gbk" else "application/json")
            self.send_header("Content-Length", str(len(text)))
            self.end_headers()
            self.wfile.write(text)

        do_GET = do_POST = do_PUT = answer

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", seen
        finally:
            ended.set()
            server.shutdown()
