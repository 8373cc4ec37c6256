"""Real servers for tests and benchmarks: on a free loopback port, with their data in a temporary folder."""

import contextlib
import csv
import glob
import os
import shutil
import signal
import socket
import sqlite3
import subprocess
import tempfile
import time
import urllib.request
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

USER = "tester"
PASSWORD = "s3cret p@ss/#word"

# PostgreSQL refuses to run as root.
OWNER = "nobody" if os.getuid() == 0 else None


@dataclass
class Server:
    kind: str
    folder: Path
    port: int
    connect: Callable[[], Any]

    @property
    def family(self) -> str:
        """`kind` is also odbc, for PostgreSQL through its ODBC driver."""
        return {"mariadb": "mysql", "odbc": "postgresql"}.get(self.kind, self.kind)

    def url(self, password: str | None = PASSWORD, user: str = USER) -> str:
        if self.kind == "odbc":
            secret = "" if password is None else f";PWD={{{password}}}"
            return f"odbc:Driver=PostgreSQL Unicode;Server=127.0.0.1;Port={self.port};Database=test;UseDeclareFetch=1;BoolsAsChar=0;UID={user}{secret}"
        if self.kind == "sqlite":
            return f"sqlite:{self.folder / 'test.db'}"
        secret = "" if password is None else ":" + quote(password, safe="")
        return f"{self.family}://{user}{secret}@127.0.0.1:{self.port}/test"

    def execute(self, *statements: str) -> list[tuple[Any, ...]]:
        """Gives the rows of the last statement."""
        with contextlib.closing(self.connect()) as connection:
            cursor = connection.cursor()
            for statement in statements:
                cursor.execute(statement)
            return list(cursor.fetchall()) if cursor.description else []

    def load_lineitem(self, file: Path, rows: int) -> None:
        """Makes the table `lineitem` of the first rows of a TPC-H file, with the server's own loader."""
        self.execute("drop table if exists lineitem", (Path(__file__).parent / "lineitem.sql").read_text())
        part = self.folder / "lineitem.csv"
        with file.open() as whole, part.open("w") as out:
            out.writelines(line for number, line in zip(range(rows + 1), whole) if number > 0)
        if self.family == "postgresql":
            self.execute(f"copy lineitem from '{part}' (format csv)", "vacuum analyze lineitem")
        elif self.family == "mysql":
            self.execute(f"load data infile '{part}' into table lineitem fields terminated by ',' optionally enclosed by '\"'")
        else:
            with part.open() as lines, contextlib.closing(self.connect()) as connection:
                connection.execute("begin")
                connection.executemany(f"insert into lineitem values ({','.join('?' * 16)})", csv.reader(lines))
                connection.execute("commit")
        part.unlink()


def program(name: str) -> str:
    folders = [os.environ["PATH"], "/usr/sbin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join(folders))
    if found is None:
        raise FileNotFoundError(f"{name} is not installed")
    return found


def run(folder: Path, name: str, *arguments: str) -> None:
    done = subprocess.run([program(name), *arguments], cwd=folder, user=OWNER, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{name} failed:\n{done.stdout}{done.stderr}")


def postgresql(folder: Path, port: int) -> tuple[list[str], Callable[[], Any]]:
    import psycopg

    (folder / "password").write_text(PASSWORD)
    run(folder, "initdb", "-D", "data", "-U", USER, "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "--no-sync")
    subprocess.run([program("postgres"), "--single", "-D", "data", "postgres"], input=b"create database test\n", cwd=folder, user=OWNER, check=True, capture_output=True)
    settings = ["listen_addresses=127.0.0.1", f"port={port}", "unix_socket_directories=", "fsync=off", "shared_buffers=512MB"]
    settings += ["ssl=on", f"ssl_cert_file={folder}/server.crt", f"ssl_key_file={folder}/server.key"]
    command = [program("postgres"), "-D", "data", *(f"--{setting}" for setting in settings)]
    return command, lambda: psycopg.connect(host="127.0.0.1", port=port, user=USER, password=PASSWORD, dbname="test", autocommit=True)


def mysql_family(folder: Path, port: int) -> tuple[list[str], Callable[[], Any]]:
    import pymysql

    user = f"{USER}@'127.0.0.1'"
    (folder / "init.sql").write_text(f"create database test character set utf8mb4;\ncreate user {user} identified by '{PASSWORD}';\ngrant all on *.* to {user} with grant option;\n")
    # A server that starts removes the temporary tables of any other from a shared `tmpdir`.
    settings = ["bind-address=127.0.0.1", f"port={port}", f"socket={folder}/socket", f"tmpdir={folder}", f"init-file={folder}/init.sql"]
    settings += ["skip-name-resolve", "innodb-buffer-pool-size=1G", "innodb-flush-log-at-trx-commit=0", f"ssl-cert={folder}/server.crt", f"ssl-key={folder}/server.key"]
    return [f"--{setting}" for setting in settings], lambda: pymysql.connect(host="127.0.0.1", port=port, user=USER, password=PASSWORD, database="test", autocommit=True)


def mariadb(folder: Path, port: int) -> tuple[list[str], Callable[[], Any]]:
    run(folder, "mariadb-install-db", "--no-defaults", f"--datadir={folder}/data", f"--tmpdir={folder}", "--skip-test-db", "--skip-name-resolve")
    settings, connect = mysql_family(folder, port)
    return [program("mariadbd"), "--no-defaults", f"--datadir={folder}/data", *settings], connect


def mysql(folder: Path, port: int) -> tuple[list[str], Callable[[], Any]]:
    """Debian has no MySQL. SAMOVAR_MYSQLD names a `mysqld`, such as that of conda-forge's `mysql-server`."""
    command = [os.environ["SAMOVAR_MYSQLD"], "--no-defaults", f"--datadir={folder}/data"]
    run(folder, *command, f"--tmpdir={folder}", "--initialize-insecure")
    settings, connect = mysql_family(folder, port)
    return [*command, *settings, "--mysqlx=off", "--skip-log-bin", f"--secure-file-priv={folder}"], connect


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextlib.contextmanager
def temporary_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        if OWNER:
            shutil.chown(name, OWNER)
        yield Path(name)


@contextlib.contextmanager
def serving(command: list[str], folder: Path, probe: Callable[[], Any], ending: int = signal.SIGTERM, **options: Any) -> Iterator[None]:
    """Runs `command` from the moment that `probe` no longer fails."""
    options = {"user": OWNER, **options}
    with (folder / "log").open("a") as log, subprocess.Popen(command, cwd=folder, stdout=log, stderr=log, **options) as process:
        try:
            deadline = time.monotonic() + 120
            while True:
                try:
                    probe()
                    break
                except Exception as error:
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError((folder / "log").read_text()) from error
                    time.sleep(0.1)
            yield
        finally:
            # PostgreSQL's fast shutdown is SIGINT; MariaDB ignores that one.
            process.send_signal(signal.SIGINT if command[0].endswith("postgres") else ending)


@contextlib.contextmanager
def started(kind: str, tls: bool = True) -> Iterator[Server]:
    """`kind` is postgresql, mariadb, mysql or sqlite. With `tls`, a server's certificate is `server.crt` in its folder."""
    with temporary_folder() as folder:
        if kind == "sqlite":
            yield Server(kind, folder, 0, lambda: sqlite3.connect(folder / "test.db", isolation_level=None, timeout=60))
            return
        port = free_port()
        certificate = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1", "-addext", "basicConstraints=CA:FALSE"]
        run(folder, "openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "server.key", "-out", "server.crt", *certificate)
        command, connect = {"postgresql": postgresql, "mariadb": mariadb, "mysql": mysql}[kind](folder, port)
        with serving([word for word in command if tls or not word.startswith("--ssl")], folder, lambda: connect().close()):
            yield Server(kind, folder, port, connect)


@contextlib.contextmanager
def pushgateway() -> Iterator[str]:
    """Gives its URL."""
    with temporary_folder() as folder:
        address = f"127.0.0.1:{free_port()}"
        command = [program("prometheus-pushgateway"), f"--web.listen-address={address}", "--persistence.file="]
        with serving(command, folder, lambda: urllib.request.urlopen(f"http://{address}/-/ready").close()):
            yield f"http://{address}"


@contextlib.contextmanager
def keyring() -> Iterator[dict[str, str]]:
    """An unlocked GNOME Keyring on a bus of its own. Gives the environment variables that lead to it."""
    with tempfile.TemporaryDirectory() as name:
        folder, bus = Path(name), {"DBUS_SESSION_BUS_ADDRESS": f"unix:path={name}/bus"}
        env = {"PATH": os.environ["PATH"], "HOME": name, "XDG_RUNTIME_DIR": name, **bus}
        (folder / "password").write_text(PASSWORD)

        def has_started() -> None:
            ask = ["--session", "--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.GetNameOwner", "string:org.freedesktop.secrets"]
            subprocess.run(["dbus-send", *ask], env=env, check=True, capture_output=True)

        daemon = [program("gnome-keyring-daemon"), "--foreground", "--unlock", "--components=secrets"]
        with (
            serving([program("dbus-daemon"), "--session", f"--address=unix:path={name}/bus"], folder, (folder / "bus").stat, user=None, env=env),
            (folder / "password").open() as password,
            serving(daemon, folder, has_started, user=None, env=env, stdin=password),
        ):
            yield bus
