"""The actions that reach outside a workflow: files, commands, HTTP, mail and databases."""

import base64
import email
import email.policy
import http.server
import json
import os
import socketserver
import subprocess
import threading
from contextlib import contextmanager
from urllib.parse import parse_qs, unquote, urlsplit

import pytest
import servers
from conftest import on, on_all, on_servers
from web import secure, serving

AWKWARD = "a  b'c\"d $HOME `e` $(f); * \\ &=?/# 茶"


def run(project, *actions, status=0, **given):
    """Gives what was said."""
    arguments = [word for name, value in given.items() for word in ["-p", f"{name}={value}"]]
    return project.samovar("run", project.workflow(*actions), "--restart", *arguments, status=status).stderr


def answers(project, *actions, **given):
    """The state that each ends in, when none follows another."""
    run(project, *({**action, "after": []} for action in actions), **given)
    [last] = json.loads(project.samovar("history", "--json", "--rows", "1").stdout)
    states = {entry["action"]: entry["state"] for entry in json.loads(project.samovar("history", last["id"], "--json").stdout)["ledger"]}
    return [states[f"a{index}"] for index in range(len(actions))]


def kept(project):
    """All that the runs have stored."""
    return "".join(file.read_text(errors="replace") for file in (project / ".samovar").rglob("*") if file.is_file())


def make(project, *paths):
    for path in paths:
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_text(path)


def tree(project):
    found = {str(file.relative_to(project.folder)): file for file in project.folder.rglob("*") if file.is_file()}
    return {name: file.read_text() for name, file in found.items() if not name.startswith(".samovar/") and not name.endswith(".yaml")}


def files(operation, path, **settings):
    return {"type": "files", "operation": operation, "path": path, **settings}


def shell(command, **settings):
    return {"type": "shell", "command": command, **settings}


def test_file_operations(project):
    make(project, "in/a.csv", "in/b.csv", "in/.c.csv", "in/d.txt", "old/deep/e")
    copies = [files("copy", "in/*.csv", to="copy/"), files("make-folder", "done/${day}"), files("move", "in/?.csv", to="done/${day}")]
    others = [files("move", "in/d.txt", to="copy/a.csv", overwrite=True), files("write", "note/茶", text="day ${day}")]
    run(project, *copies, *others, files("delete", "old", folders=True), files("delete", "none/*"), day="7")
    moved = {"copy/a.csv": "in/d.txt", "copy/b.csv": "in/b.csv", "done/7/a.csv": "in/a.csv", "done/7/b.csv": "in/b.csv"}
    assert tree(project) == {**moved, "in/.c.csv": "in/.c.csv", "note/茶": "day 7"}


@pytest.mark.parametrize("action, cause", [
    (files("move", "in/*", to="out/"), "out/b exists already"),
    (files("write", "in/a"), "exists already"),
    (files("move", "in/*", to="one"), "Several files"),
    (files("copy", "in/a", to="in", overwrite=True), "own place"),
    (files("copy", "in", to="out/", folders=True), "in/*"),
    (files("move", "in/*.csv", to="out/"), "No file matches"),
    (files("delete", "in"), "is a folder"),
    (files("delete", "in/..", folders=True), "holds the project"),
    (files("delete", ".samovar", folders=True), "run state"),
    (files("delete", "in/${empty}*"), "`empty` is empty"),
])
def test_a_refused_operation_touches_nothing(project, action, cause):
    make(project, "in/a", "in/b", "out/b")
    before = tree(project)
    assert cause in run(project, {"type": "set-variables", "variables": {"empty": ""}}, action, status=1) and tree(project) == before


def test_a_parameter_is_no_pattern(project):
    make(project, "in/a1.csv", "in/a[1].csv", "in/b.csv")
    run(project, files("delete", "in/${all}"), files("delete", "in/${name}.*"), all="*", name="a[1]")
    assert sorted(tree(project)) == ["in/a1.csv", "in/b.csv"]


def test_file_exists(project):
    make(project, "in/a[1].csv", "in/.b.txt")
    paths = {"in": "done", "in/a[1].csv": "done", "*/*.csv": "done", "in/*.txt": "false", "out/a": "false"}
    assert answers(project, *({"type": "file-exists", "path": path} for path in paths)) == list(paths.values())


def test_wait_for_file(project):
    wait = {"type": "wait-for-file", "path": "in/*.csv", "poll_seconds": 0.05}
    assert "did not end within" in run(project, {**wait, "timeout_seconds": 0.2}, files("write", "early"), status=1)
    run(project, wait, files("copy", "in/a.csv", to="seen"), shell("sleep 0.2; echo whole > a; mkdir in; mv a in/a.csv", after=[]))
    assert tree(project) == {"in/a.csv": "whole\n", "seen": "whole\n"}


def test_a_value_stays_one_word(project):
    words = ["${v}", '"${v}"', "'${v}'", '"$(printf %s ${v})"', '"`printf %s ${v}`"', '"$( (true); printf %s ${v})"', "${empty}", "${two:raw}", "$(( (${n} + 1) * 2 ))"]
    script = ["# it's a comment", "cat > text <<END", "it's ${v}", "END", "cat >> text <<'END'", '"$HOME', "END", f"printf '%s\\n' {' '.join(words)} > words"]
    run(project, shell("\n".join(script)), v=AWKWARD, empty="", two="x y", n="20")
    assert tree(project) == {"words": "\n".join([AWKWARD] * 6 + ["", "x", "y", "42\n"]), "text": f"it's {AWKWARD}\n\"$HOME\n"}
    assert "not an integer" in run(project, shell("echo $((${n}))"), n="x", status=1)
    assert "end mark is quoted" in run(project, shell("cat <<'END'\n${n}\nEND"), n="1", status=2)


def test_a_commands_output_and_failure(project):
    make(project, "sub/茶")
    said = run(project, shell("ls; echo aside >&2", folder="sub", output="found"), files("write", "out", text="${found}"), shell("echo cause; (exit 3)\ntouch later"), status=1)
    assert tree(project) == {"sub/茶": "sub/茶", "out": "茶"} and "aside" in kept(project) and "exit status: 3. cause" in said
    assert "at most 1 MB" in run(project, shell("head -c 2000000 /dev/zero", output="all"), status=1)


def test_a_time_out_kills_all_that_a_command_has_started(project):
    os.mkfifo(project / "pipe")
    pipe = os.open(project / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert "did not end within" in run(project, shell("(echo up; sleep 100 & sleep 100) > pipe & wait", timeout_seconds=1), status=1)
    # A pipe ends when the last process that could write to it has.
    assert subprocess.run(["cat"], stdin=pipe, capture_output=True, timeout=30, preexec_fn=lambda: os.set_blocking(0, True)).stdout == b"up\n"
    os.close(pipe)


@contextmanager
def listening(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.daemon_threads, server.got, server.ended, server.address = True, [], threading.Event(), f"127.0.0.1:{server.server_address[1]}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.ended.set()
            server.shutdown()


class Web(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.got.append(self)
        route = urlsplit(self.path).path
        if route == "/silent":
            return self.server.ended.wait()
        status = {"/refuse": 403, "/moved": 302, "/busy": 503 if len(self.server.got) < 3 else 200}.get(route, 200)
        body = bytes(range(256)) * 8192 if route in ["/large", "/cut"] else "答 ${x}".encode()
        self.send_response(status)
        self.send_header("Location", "/large")
        self.send_header("Content-Length", str(len(body) + (route == "/cut")))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body)

    do_POST = do_PUT = do_GET


@pytest.fixture
def web(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with listening(Web) as server:
        server.request = lambda path, **settings: {"type": "http", "url": f"http://{server.address}{path}", **settings}
        yield server


def test_requests_carry_values_as_they_are(project, web):
    sent = [web.request("/${v}?q=${v}", output="answer"), web.request("/", json={"text": "${v}", "n": [1]}, headers={"X-Day": "${day}"})]
    run(project, *sent, web.request("/", method="put", body="${answer}"), web.request("/", method="POST"), v=AWKWARD, day="7")
    get, post, put, bare = web.got
    assert (get.command, unquote(urlsplit(get.path).path), parse_qs(urlsplit(get.path).query)) == ("GET", f"/{AWKWARD}", {"q": [AWKWARD]})
    assert (post.command, post.headers["Content-Type"], post.headers["X-Day"], json.loads(post.body)) == ("POST", "application/json", "7", {"text": AWKWARD, "n": [1]})
    assert (put.command, put.body.decode()) == ("PUT", "答 ${x}") and (bare.command, bare.headers["Content-Length"]) == ("POST", "0")


def test_a_download_appears_whole_or_not_at_all(project, web):
    run(project, web.request("/moved", file="in/data"))
    for path in ["/cut", "/refuse"]:
        run(project, web.request(path, file="in/data"), status=1)
    assert (project / "in/data").read_bytes() == bytes(range(256)) * 8192 and not project.leftovers()


def test_requests_that_fail(project, web, monkeypatch):
    run(project, web.request("/busy", retry={"times": 2, "wait-seconds": 0}))
    assert len(web.got) == 3 and "did not end within" in run(project, web.request("/silent", timeout_seconds=0.2), status=1)
    assert "at most 1 MB" in run(project, web.request("/large", output="all"), status=1)
    assert "http:// or https://" in run(project, {"type": "http", "url": f"ftp://{web.address}"}, status=2)
    secret = web.request("/refuse?key=${token}", authorization_env="WEB_KEY")
    assert "WEB_KEY is not set" in run(project, secret, token="s3cret", status=1)
    monkeypatch.setenv("WEB_KEY", "Bearer s3cret")
    said = run(project, secret, token="s3cret", status=1)
    assert "403 Forbidden 答" in said and web.got[-1].headers["Authorization"] == "Bearer s3cret" and "s3cret" not in said + kept(project)


class Smtp(socketserver.StreamRequestHandler):
    def handle(self):
        recipients, reply = [], "220 ready"
        while self.wfile.write(f"{reply}\r\n".encode()) and (line := self.rfile.readline().decode().strip()):
            reply = "250 ok"
            if line.startswith("EHLO"):
                reply = "250-hello\r\n250 AUTH PLAIN"
            elif line.startswith("AUTH"):
                reply = "235 ok" if base64.b64decode(line.split()[2]) == b"\0etl\0s3cret" else "535 wrong login"
            elif line.startswith("RCPT"):
                recipients.append(line.split("<")[1].rstrip(">"))
            elif line == "DATA":
                self.wfile.write(b"354 go on\r\n")
                text = b"".join(line.removeprefix(b".") for line in iter(self.rfile.readline, b".\r\n"))
                self.server.got.append((recipients, email.message_from_bytes(text, policy=email.policy.default)))


@pytest.fixture
def smtp():
    with listening(Smtp) as server:
        server.mail = {"type": "mail", "server": f"smtp://{server.address}", "from": "茶炊 <etl@a.test>", "to": ["one@b.test"], "subject": "Load"}
        yield server


def test_a_mail_tells_of_a_failure(project, smtp):
    attached = {"数据.bin": bytes(range(256)), "rows.csv": b"n\n1\r\n.\n"}
    (project / "out/folder").mkdir(parents=True)
    for name, content in attached.items():
        (project / "out" / name).write_bytes(content)
    settings = {"to": ["one@b.test, Two <two@b.test>"], "cc": ["three@b.test"], "subject": "失败 ${what}", "body": "原因\n.\n${error}", "attachments": ["out/*"]}
    run(project, shell("echo disk full; false"), {**smtp.mail, **settings, "after": "a0.failure"}, what="two\nlines", status=1)
    [(recipients, mail)] = smtp.got
    assert recipients == ["one@b.test", "two@b.test", "three@b.test"] and (mail["From"], mail["Subject"]) == ("茶炊 <etl@a.test>", "失败 two lines")
    *start, error = mail.get_body().get_content().strip().splitlines()
    assert start == ["原因", "."] and "disk full" in error and mail["Message-ID"].endswith("@a.test>")
    assert {part.get_filename(): part.get_content() for part in mail.iter_attachments()} == attached


def test_mails_that_are_not_sent(project, smtp, monkeypatch):
    login, said = {"user": "etl", "password_env": "MAIL_PASSWORD"}, ""
    monkeypatch.setenv("MAIL_PASSWORD", "s3cret, but wrong")
    wrong = [({"to": ["nobody"]}, 2, "not a mail address"), ({"server": f"smtp://etl:s3cret@{smtp.address}"}, 2, "no user or password")]
    for settings, status, cause in [*wrong, ({"attachments": ["*.pdf"]}, 1, "No file matches"), (login, 1, "wrong login")]:
        said += run(project, {**smtp.mail, **settings}, status=status)
        assert cause in said and not smtp.got
    monkeypatch.setenv("MAIL_PASSWORD", "s3cret")
    said += run(project, {**smtp.mail, **login})
    assert len(smtp.got) == 1 and "s3cret" not in said + kept(project)


def test_mail_and_requests_over_tls_trust_the_systems_authorities_only(project, smtp, monkeypatch):
    secure(smtp, project / "mail.pem")
    with serving(project / "web.pem") as (url, seen):
        mail = {**smtp.mail, "server": f"smtps://{smtp.address}"}
        for action, certificate, got in [(mail, "mail.pem", smtp.got), ({"type": "http", "url": url}, "web.pem", seen)]:
            assert "certificate" in run(project, action, status=1) and not got
            monkeypatch.setenv("SSL_CERT_FILE", str(project / certificate))
            run(project, action)
            assert len(got) == 1


def ask(server, kind, **settings):
    return {"type": kind, "connection": server.url(), **settings}


@on_all
def test_statements_commit_together(project, server):
    sql = lambda text, **settings: ask(server, "sql", sql=text, **settings)
    run(project, sql("create table t (n int primary key, s varchar(99)); insert into t values (${n}, '${v}'); insert into t values (2, ';')"), n="1", v=AWKWARD)
    run(project, sql("insert into t values (3, ''); insert into t values (1, '')"), status=1)
    assert server.execute("select * from t order by n") == [(1, AWKWARD), (2, ";")]
    run(project, sql("delete from t where n = 2", autocommit=True), sql("analyze table t" if server.family == "mysql" else "vacuum", autocommit=True))
    assert server.execute("select n from t") == [(1,)]


@on_all
def test_questions_about_tables(project, server):
    server.execute("create table t (n int)", "insert into t values (1), (2), (null)", "create view v as select * from t")
    schema = {"postgresql": "public", "mysql": "test", "sqlite": "main"}[server.family]
    tables = {"t": "done", "v": "done", f"{schema}.t": "done", "u": "false"}
    assert answers(project, *(ask(server, "table-exists", table=name) for name in tables)) == list(tables.values())
    count, some = "select count(*) as c from t", "select n from t where n > ${least}"
    queries = {(count, "c = 3"): "done", (count, "c < ${least}"): "false", (some, None): "done", (some + " + 1", None): "false", ("select n from t", "n > 2"): "false"}
    assert answers(project, *(ask(server, "table-condition", sql=sql, condition=test) for sql, test in queries), least="1") == list(queries.values())
    # An error is not the answer "no".
    run(project, ask(server, "table-condition", sql="select * from u"), files("write", "no", after="a0.failure"), status=1)
    assert not (project / "no").exists()


@on("postgresql")
def test_a_statement_that_times_out_commits_nothing(project, server):
    server.execute("create table t (n int)")
    with server.connect() as holder:
        holder.execute("select pg_advisory_lock(1)")
        for kind, sql in [("sql", "insert into t values (1); select pg_advisory_lock(1)"), ("table-condition", "select 1 as n from pg_advisory_lock(1)")]:
            assert "did not end within" in run(project, ask(server, kind, sql=sql, timeout_seconds=0.5), status=1)
        assert server.execute("begin", "set lock_timeout = '30s'", "lock table t", "select * from t") == []


@on_servers
def test_no_password_is_shown_or_kept(project, server):
    actions = [{"type": "set-variables", "variables": {"copy": "${db}"}}, {"type": "log", "message": "from ${copy}"}, shell("echo ${db}"), shell("echo ${db}", output="again")]
    actions += [{"type": "sql", "connection": "${again}", "sql": "create table t (n int)"}, {"type": "table-condition", "connection": "${db}", "sql": "select 1 as n"}]
    said = run(project, *actions, {"type": "table-exists", "connection": server.url("s3cret, but wrong"), "table": "t"}, db=server.url(), status=1)
    assert "Cannot connect" in said and f"{servers.USER}:***@" in kept(project) and "s3cret" not in said + kept(project)
