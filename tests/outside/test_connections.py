"""Addresses, passwords and environments."""

import json
import subprocess

import pytest
import servers
from conftest import SAMOVAR, on, on_servers, table, typed


@on_servers
def test_passwords_come_from_the_environment_and_are_never_shown(server, project, monkeypatch):
    connections = {"shop": {"url": server.url(None), "password-env": "SHOP_PASSWORD"}, "leaky": {"url": server.url()}}
    (project / "samovar.yaml").write_text(json.dumps({"connections": connections}))
    query = lambda connection, status: project.samovar("sql", "select 1 as n", "--connection", connection, "--format", "csv", "-v", status=status)
    said = [query("shop", 2).stderr, query("leaky", 2).stderr, query("shpo", 2).stderr, query(server.url("s3cret, but wrong"), 2).stderr, query("mysql://u:s3cret#/@x", 2).stderr]
    for text, cause in zip(said, ["SHOP_PASSWORD", "password-env", "`shop`?", "Cannot connect", "not a database's URL"]):
        assert cause in text and "s3cret" not in text
    monkeypatch.setenv("SHOP_PASSWORD", servers.PASSWORD)
    assert query("Shop", 0).stdout == "n\n1\n"


@on_servers
def test_jdbc_urls_and_tls(server, project):
    is_postgres = server.kind == "postgresql"
    scheme, password = server.url().split("://")[0], server.url().split(":")[2].split("@")[0]
    url = f"jdbc:{scheme}://127.0.0.1:{server.port}/test?user={servers.USER}&password={password}&useUnicode=true&"
    status = "performance_schema" if server.kind == "mysql" else "information_schema"
    sql = "select cipher from pg_stat_ssl where pid = pg_backend_pid()" if is_postgres else f"select variable_value from {status}.session_status where variable_name = 'Ssl_cipher'"
    ask = lambda options, status=0: project.samovar("sql", sql, "--connection", url + options, "--format", "csv", status=status)
    verified = "ssl=true" if is_postgres else "useSSL=true&sslMode=VERIFY_IDENTITY"
    assert "TLS" in ask(f"{verified}&ssl-ca={server.folder / 'server.crt'}").stdout
    assert "certificate" in ask(verified, status=2).stderr
    assert "TLS" not in ask("ssl=false" if is_postgres else "useSSL=false").stdout
    server.execute("create table t (n int)")
    for options, code in [(f"{verified}&ssl-ca={server.folder / 'server.crt'}", 0), (verified, 2)]:
        project.pipeline(typed({"n": "int"}, [1]), table(server, "output", "t", connection=url + options))
        project.run(status=code)
    assert server.execute("select n from t") == [(1,)]


@on("postgresql")
def test_the_keyring_gives_a_password_only_to_the_address_that_it_is_for(server, project, monkeypatch):
    def configure(url):
        (project / "samovar.yaml").write_text(json.dumps({"connections": {"shop": {"url": url, "keyring": True}}}))

    query = lambda status: project.samovar("sql", "select 1 as n", "--connection", "shop", "--format", "csv", status=status)
    configure(server.url(None))
    with servers.keyring() as bus:
        monkeypatch.setenv(*bus.popitem())
        assert "samovar password shop" in query(2).stderr
        subprocess.run([SAMOVAR, "password", "shop"], cwd=project.folder, input=servers.PASSWORD + "\n", text=True, check=True)
        assert query(0).stdout == "n\n1\n"
        found = subprocess.run(["secret-tool", "lookup", "service", "samovar", "username", server.url(None)], capture_output=True, text=True)
        assert found.stdout == servers.PASSWORD
        configure(server.url(None).replace("/test", "/postgres"))
        assert "no password" in query(2).stderr
    assert "keyring cannot be used" in query(2).stderr


def test_an_environment_swaps_connections_and_variables(project, monkeypatch):
    environments = {"dev": {}, "prod": {"variables": {"Stage": "live"}, "connections": {"db": {"url": "sqlite:${stage}.db"}}}}
    settings = {"variables": {"stage": "draft"}, "connections": {"db": {"url": "sqlite:dev.db"}}, "environments": environments}
    (project / "samovar.yaml").write_text(json.dumps({**settings, "default-environment": "dev"}))
    project.pipeline(typed({"stage": "string"}, ["${stage}"]), {"type": "table-output", "connection": "db", "table": "t", "create": {}})
    project.run()
    project.run("--env", "prod")
    stages = lambda *arguments: project.samovar("sql", "select * from t", "--format", "csv", "--connection", *arguments).stdout.split()
    assert [stages("sqlite:dev.db"), stages("sqlite:live.db")] == [["stage", "draft"], ["stage", "live"]]
    monkeypatch.setenv("SAMOVAR_ENV", "prod")
    assert stages("db") == ["stage", "live"]
    assert "Did you mean `prod`" in project.run("--env", "prdo", status=2)["said"]


@pytest.mark.parametrize(
    "url, shown",
    [
        ("jdbc:oracle:thin:scott/s3cret@127.0.0.1:1521:orcl", "oracle://scott@127.0.0.1:1521"),
        ("jdbc:oracle:thin:@//127.0.0.1:1521/sales", "oracle://127.0.0.1:1521/sales"),
        ("jdbc:sqlserver://127.0.0.1:1433;databaseName=shop;user=sa;password={s3cret;}}x}", "sqlserver://sa@127.0.0.1:1433/shop"),
        ("jdbc:vertica://127.0.0.1:5433/dw?user=dbadmin&password=s3cret", "vertica://dbadmin@127.0.0.1:5433/dw"),
        ("jdbc:dm://SYSDBA:s3cret@127.0.0.1:5236", "dm://SYSDBA@127.0.0.1:5236"),
    ],
)
def test_a_missing_odbc_driver_is_named(project, url, shown):
    said = project.samovar("sql", "select 1", "--connection", url, status=2).stderr
    assert f"Cannot connect to {shown}: no ODBC driver" in said and "s3cret" not in said


@on("odbc")
def test_odbc_by_a_data_source_or_a_url(server, project, monkeypatch):
    (project / "odbc.ini").write_text(f"[shop]\nDriver=PostgreSQL Unicode\nServername=127.0.0.1\nPort={server.port}\nDatabase=test\n")
    monkeypatch.setenv("ODBCINI", str(project / "odbc.ini"))
    ask = lambda url, status=0: project.samovar("sql", "select '茶' as tea", "--connection", url, "--format", "csv", status=status)
    assert ask(f"odbc:DSN=shop;UID={servers.USER};PWD={servers.PASSWORD}").stdout == "tea\n茶\n"
    # Vertica's attributes are also those of PostgreSQL's driver.
    assert ask(f"vertica://{servers.USER}:s3cret%20p%40ss%2F%23word@127.0.0.1:{server.port}/test?driver=PostgreSQL%20Unicode").stdout == "tea\n茶\n"
    said = ask(server.url("s3cret, but wrong"), 2).stderr
    assert "password authentication failed" in said and "s3cret" not in said
