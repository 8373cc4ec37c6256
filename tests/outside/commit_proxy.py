"""Stands between Samovar and a database on loopback, to strike at a COMMIT."""

import contextlib
import dataclasses
import socket
import socketserver
import threading


class Relay(socketserver.BaseRequestHandler):
    def handle(self):
        proxy, self.is_striking, has_rows = self.server, False, False
        with socket.create_connection(("127.0.0.1", proxy.target)) as upstream, contextlib.suppress(OSError):
            answers = threading.Thread(target=self.answer, args=[upstream])
            answers.start()
            while data := self.request.recv(1 << 16):
                has_rows |= b"release savepoint" in data
                if has_rows and len(data) < 20 and b"commit" in data:
                    proxy.commits += 1
                    self.is_striking = proxy.commits == proxy.at
                    if self.is_striking and not proxy.lets_through:
                        return self.strike(upstream)
                upstream.sendall(data)
            upstream.shutdown(socket.SHUT_RDWR)

    def answer(self, upstream):
        with contextlib.suppress(OSError):
            while data := upstream.recv(1 << 16):
                if self.is_striking:
                    return self.strike(upstream)
                self.request.sendall(data)

    def strike(self, upstream):
        self.server.blow()
        for end in [self.request, upstream]:
            end.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def before(server):
    """Gives the proxy, whose `url` leads to `server`. At the commit of rows numbered `at` it calls `blow` and hangs up: with
    `lets_through`, once the server has committed and before its answer is passed on."""
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.daemon_threads, proxy.target, proxy.commits, proxy.at = True, server.port, 0, None
        plain = "disable" if server.kind == "postgresql" else "disabled"
        proxy.url = f"{dataclasses.replace(server, port=proxy.server_address[1]).url()}?sslmode={plain}"
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.shutdown()
