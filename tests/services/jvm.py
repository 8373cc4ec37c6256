"""Running Java programs. Each one is in the same time zone, and listens on loopback only."""

import contextlib
import functools
import glob
import os
import socket
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from xml.sax.saxutils import escape

import servers

from .downloads import HERE, conda, installed, output

TIME_ZONE = "Asia/Shanghai"

Settings = dict[str, object]

OPENED = "lang lang.invoke lang.reflect io net nio time util util.regex util.concurrent util.concurrent.atomic".split()
MODULE_OPTIONS = [
    *(f"--add-opens=java.base/java.{package}=ALL-UNNAMED" for package in OPENED),
    *(f"--add-opens=java.base/sun.{package}=ALL-UNNAMED" for package in ["nio.ch", "nio.cs", "security.action", "util.calendar"]),
    "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED",
]

# Starting quickly matters more than running quickly. With -Xrs, SIGTERM skips the shutdown hooks, which only save throwaway data.
SHORT_LIVED = ["-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", "-XX:-UsePerfData", "-Xrs"]

LOGGING = {
    "log4j.properties": """log4j.rootLogger=${log.level},err
log4j.appender.err=org.apache.log4j.ConsoleAppender
log4j.appender.err.target=System.err
log4j.appender.err.layout=org.apache.log4j.PatternLayout
log4j.appender.err.layout.ConversionPattern=%d %p %c{1}: %m%n
""",
    "log4j2.properties": """rootLogger.level=${sys:log.level}
rootLogger.appenderRef.err.ref=err
appender.err.type=Console
appender.err.name=err
appender.err.target=SYSTEM_ERR
appender.err.layout.type=PatternLayout
appender.err.layout.pattern=%d %p %c{1}: %m%n
""",
}


@functools.cache
def jdk(version: int = 17) -> Path:
    """The folder of a JDK's programs. Hive 4.0 and Spark 3.5 run on nothing later than 17, and Hive 1 on nothing later than 8."""
    if version == 8:
        return conda("openjdk", "8") / "bin"
    for home in filter(None, [os.environ.get("JAVA_HOME"), *sorted(glob.glob("/usr/lib/jvm/*"))]):
        release = Path(home, "release")
        if Path(home, "bin/javac").exists() and release.exists() and f'JAVA_VERSION="{version}' in release.read_text():
            return Path(home, "bin")
    raise FileNotFoundError(f"Install a JDK {version}, and name it in JAVA_HOME")


def launcher(name: str, classpath: Sequence[Path], release: int = 17) -> Path:
    """A folder with `launchers/NAME.java`, compiled."""
    source = HERE / "launchers" / f"{name}.java"
    javac: list[str | Path] = [jdk() / "javac", "-proc:none", f"--release={release}", "-cp", os.pathsep.join(map(str, classpath)), source]
    return installed(f"launcher-{name}", source.read_text(), lambda folder: output(*javac, "-d", folder))


def loopback_library() -> Path:
    source = HERE / "launchers/loopback.c"

    def install(folder: Path) -> None:
        folder.mkdir()
        output("cc", "-shared", "-fPIC", "-o", folder / "loopback.so", source, "-ldl")

    return installed("loopback", source.read_text(), install) / "loopback.so"


def text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def write_site(folder: Path, **sites: Mapping[str, object]) -> Path:
    """Writes `core=...` as `core-site.xml`, and so on. Gives the folder."""
    folder.mkdir(exist_ok=True)
    for site, settings in sites.items():
        lines = [f"  <property><name>{name}</name><value>{escape(text(value))}</value></property>\n" for name, value in settings.items()]
        (folder / f"{site}-site.xml").write_text(f"<configuration>\n{''.join(lines)}</configuration>\n")
    return folder


@contextlib.contextmanager
def workspace(name: str) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=f"samovar-{name}-") as folder:
        yield Path(folder)


def listening(*ports: int) -> Callable[[], None]:
    def probe() -> None:
        for port in ports:
            socket.create_connection(("127.0.0.1", port), timeout=5).close()

    return probe


@dataclass
class Jvm:
    """It works in `folder`, where `conf` is first on its class path and `log` is what a server prints."""

    folder: Path
    classpath: Sequence[Path]
    options: Sequence[str] = ()
    user: str = servers.USER
    """Who it is to Hadoop, without Kerberos."""
    variables: dict[str, str] = field(default_factory=dict)
    memory: str = "512m"
    tuning: Sequence[str] = tuple(SHORT_LIVED)
    version: int = 17

    def __post_init__(self) -> None:
        for name in ["conf", "tmp"]:
            (self.folder / name).mkdir(parents=True, exist_ok=True)
        for name, content in LOGGING.items():
            (self.folder / "conf" / name).write_text(content)
        # Kerberos principals are made from the first name of an address.
        (self.folder / "hosts").write_text(f"127.0.0.1 localhost {socket.gethostname()}\n")

    def command(self, main: str, *arguments: str, log: str = "INFO") -> list[str]:
        properties = {
            "user.timezone": TIME_ZONE,
            "file.encoding": "UTF-8",
            "java.io.tmpdir": self.folder / "tmp",
            "java.net.preferIPv4Stack": "true",
            "jdk.net.hosts.file": self.folder / "hosts",
            "log.level": log,
            "log4j.configurationFile": self.folder / "conf/log4j2.properties",
        }
        options = [f"-Xmx{self.memory}", *self.tuning, *(MODULE_OPTIONS if self.version > 8 else []), *(f"-D{name}={value}" for name, value in properties.items())]
        classpath = os.pathsep.join(map(str, [self.folder / "conf", *self.classpath]))
        return [str(jdk(self.version) / "java"), *options, *self.options, "-cp", classpath, main, *arguments]

    def environment(self) -> dict[str, str]:
        """Nothing else is inherited, so that a developer's own Hadoop, Kerberos and AWS settings stay out."""
        own = {"HOME": str(self.folder), "LC_ALL": "C.UTF-8", "TZ": TIME_ZONE, "HADOOP_USER_NAME": self.user, "AWS_EC2_METADATA_DISABLED": "true"}
        return {"PATH": os.environ["PATH"], "LD_PRELOAD": str(loopback_library()), **own, **self.variables}

    def run(self, main: str, *arguments: str) -> str:
        return output(*self.command(main, *arguments, log="WARN"), cwd=self.folder, env=self.environment())

    def serving(self, probe: Callable[[], object], main: str, *arguments: str) -> contextlib.AbstractContextManager[None]:
        return servers.serving(self.command(main, *arguments), self.folder, probe, user=None, env=self.environment())
