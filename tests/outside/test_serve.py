"""`samovar serve` answers its own page, with the token, and nobody else."""

import http.client
import json
import re
import subprocess

import pytest


@pytest.fixture
def server(project):
    process = project.start("serve", "--port", "0", stdout=subprocess.PIPE)
    port, token = re.search(r"http://127\.0\.0\.1:(\d+)/#token=(\w+)", process.stdout.readline()).groups()

    def request(path, method="POST", **headers):
        connection = http.client.HTTPConnection("127.0.0.1", int(port), timeout=60)
        headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json", **headers}
        connection.request(method, path, "{}" if method == "POST" else None, headers)
        return connection.getresponse()

    request.port = port
    yield request
    process.terminate()
    assert process.wait(60) == 0


def test_its_own_page_is_answered(server, project):
    assert json.load(server("/api/project", Origin=f"http://127.0.0.1:{server.port}"))["name"] == project.folder.name
    page = server("/", "GET", Authorization="")
    assert page.status == 200 and "default-src 'self'" in page.getheader("Content-Security-Policy")


def test_a_command_needs_the_token(server):
    assert [server("/api/project", Authorization=wrong).status for wrong in ["", "Bearer ", "Bearer 0"]] == [401] * 3


def test_another_site_is_refused(server):
    for headers in [{"Origin": "http://other.example"}, {"Origin": "null"}, {"Host": f"other.example:{server.port}"}]:
        assert [server("/api/project", **headers).status, server("/", "GET", **headers).status] == [403, 403]


def test_only_the_designers_files_are_served(server):
    assert server("/../../Cargo.toml", "GET").status == 404
