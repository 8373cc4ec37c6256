"""An MIT Kerberos realm. Its services are all on `localhost`, which is the name that clients must connect to."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import servers

from .downloads import output
from .jvm import workspace

REALM = "SAMOVAR.TEST"


@dataclass
class Realm:
    folder: Path

    principal = f"{servers.USER}@{REALM}"
    """The client. Its password is `servers.PASSWORD`."""

    @property
    def krb5_conf(self) -> Path:
        return self.folder / "krb5.conf"

    @property
    def keytab(self) -> Path:
        return self.folder / "client.keytab"

    @property
    def service_keytab(self) -> Path:
        return self.folder / "services.keytab"

    @property
    def env(self) -> dict[str, str]:
        """The variables of a client that has run `kinit`."""
        return {"KRB5_CONFIG": str(self.krb5_conf), "KRB5CCNAME": f"FILE:{self.folder / 'tickets'}"}

    @property
    def java_options(self) -> list[str]:
        return [f"-Djava.security.krb5.conf={self.krb5_conf}"]

    def service(self, name: str) -> str:
        """The principal of `hdfs`, `hive`, `kafka` or `HTTP`."""
        return f"{name}/localhost@{REALM}"


def configure(folder: Path, port: int) -> None:
    (folder / "krb5.conf").write_text(f"""[libdefaults]
  default_realm = {REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false
[realms]
  {REALM} = {{
    kdc = 127.0.0.1:{port}
  }}
[domain_realm]
  localhost = {REALM}
""")
    (folder / "kdc.conf").write_text(f"""[realms]
  {REALM} = {{
    kdc_listen = 127.0.0.1:{port}
    kdc_tcp_listen = 127.0.0.1:{port}
    database_name = {folder}/principals
    key_stash_file = {folder}/stash
  }}
[logging]
  kdc = STDERR
""")


@contextlib.contextmanager
def started() -> Iterator[Realm]:
    with workspace("kdc") as folder:
        realm = Realm(folder)
        configure(folder, servers.free_port())
        env = {"PATH": os.environ["PATH"], "KRB5_KDC_PROFILE": str(folder / "kdc.conf"), **realm.env}

        def run(name: str, *arguments: str | Path) -> None:
            output(servers.program(name), *arguments, env=env)

        run("kdb5_util", "create", "-s", "-P", servers.PASSWORD)
        keytabs = {realm.principal: realm.keytab, **{realm.service(name): realm.service_keytab for name in ["hdfs", "hive", "kafka", "HTTP"]}}
        for principal, keytab in keytabs.items():
            run("kadmin.local", "-p", "admin", "add_principal", "-pw", servers.PASSWORD, principal)
            run("kadmin.local", "-p", "admin", "ktadd", "-norandkey", "-k", keytab, principal)
        with servers.serving([servers.program("krb5kdc"), "-n"], folder, lambda: run("kinit", "-kt", realm.keytab, realm.principal), user=None, env=env):
            yield realm
