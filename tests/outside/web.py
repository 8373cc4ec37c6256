"""A web server on loopback that remembers its requests. `/status/404` answers with that status."""

import json
import ssl
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


def secure(server, certificate):
    """Puts a server behind TLS, with a new certificate and its key in the file `certificate`."""
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
    subprocess.run(["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", certificate, "-out", certificate, *names], check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    server.socket = tls.wrap_socket(server.socket, server_side=True)


@contextmanager
def serving(certificate=None):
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
        if certificate:
            secure(server, certificate)
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield f"http{'s' * bool(certificate)}://127.0.0.1:{server.server_port}", seen
        finally:
            ended.set()
            server.shutdown()
