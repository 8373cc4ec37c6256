"""Statements through Hive's own JDBC driver. One JVM, started by the first statement, serves all of an endpoint's."""

import contextlib
import functools
import json
import subprocess
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from pathlib import Path
from typing import Any

import servers

from . import metastore
from .jvm import Jvm, launcher, write_site
from .kerberos import Realm

Rows = list[tuple[Any, ...]]


class SqlError(Exception):
    pass


def value(cell: Any) -> Any:
    if not isinstance(cell, dict):
        return cell
    return Decimal(cell["decimal"]) if "decimal" in cell else bytes.fromhex(cell["binary"])


@dataclass
class Endpoint:
    url: str
    port: int
    folder: Path
    driver: Callable[[], "subprocess.Popen[str]"] = field(repr=False)

    def sql(self, *statements: str, url: str | None = None, user: str = servers.USER, password: str = servers.PASSWORD) -> list[Rows]:
        """The rows of each statement. They share one new session, so a `set` lasts for this call and nothing is cached from the last.

        A value is None, a bool, an int, a float, a Decimal or bytes; any other type is the driver's text for it.
        """
        driver = self.driver()
        assert driver.stdin and driver.stdout
        print(json.dumps({"url": self.java_url(url or self.url), "user": user, "password": password, "statements": statements}), file=driver.stdin, flush=True)
        line = driver.stdout.readline()
        if not line:
            raise RuntimeError((self.folder / "driver/log").read_text())
        answer = json.loads(line)
        if "error" in answer:
            raise SqlError(answer["error"])
        return [[tuple(map(value, row)) for row in rows] for rows in answer["results"]]

    def rows(self, *statements: str) -> Rows:
        """The rows of the last statement."""
        return self.sql(*statements)[-1]

    def java_url(self, url: str) -> str:
        """With any settings that only Java's driver needs."""
        return url


@contextlib.contextmanager
def driver(folder: Path, realm: Realm | None = None, jars: Sequence[Path] = ()) -> Iterator[Callable[[], "subprocess.Popen[str]"]]:
    """For an `Endpoint` in `folder`. `jars` hold another driver than that of Hive 4, which cannot talk to Spark."""
    with contextlib.ExitStack() as stack:

        @functools.cache
        def start() -> "subprocess.Popen[str]":
            java = Jvm(folder / "driver", [launcher("Sql", metastore.classpath()), *(jars or metastore.classpath())])
            if realm:
                java.options, java.variables = realm.java_options, realm.env
                write_site(java.folder / "conf", core={"hadoop.security.authentication": "kerberos"})
            log = stack.enter_context((java.folder / "log").open("w"))
            pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
            process = stack.enter_context(subprocess.Popen(java.command("Sql", log="WARN"), cwd=java.folder, env=java.environment(), encoding="utf-8", **pipes))
            stack.callback(process.kill)
            return process

        yield start
