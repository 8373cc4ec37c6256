"""Each way to reach a cluster, and each version of the metastore."""

import shutil
import subprocess

import pytest
import servers
from services import hdfs as hdfs_server
from services import hiveserver, kerberos, metastore
from steps import codes, connect, fresh, ids, load, output, read, rows


def ask(project, status=0):
    done = project.samovar("sql", "select concat('北', '京') city", "--connection", "hive", "--format", "csv", status=status)
    assert status or done.stdout == "city\n北京\n"
    return done.stderr


def test_ldap_and_tls_by_binary_http_and_zookeeper(project, hive, monkeypatch):
    with hiveserver.started(hive.metastore, "LDAP", http=True, tls=True, zookeeper=True) as server:
        shutil.copy(server.certificate, project / "ca.pem")
        for url in [server.url, server.http_url, server.zookeeper_url]:
            monkeypatch.setenv("HIVE_PASSWORD", servers.PASSWORD)
            connect(project, hive={"url": f"{url};user={servers.USER}", "password-env": "HIVE_PASSWORD"})
            assert "certificate" in ask(project, status=1)
            connect(project, hive={"url": f"{url};user={servers.USER};sslTrustStore=ca.pem", "password-env": "HIVE_PASSWORD"})
            ask(project)
            table = fresh()
            load(project, ids(1), table, create={}, post_sql=[f"alter table {table} add columns (extra int)"])
            assert read(project, sql=f"select * from {table}") == [(1, None)]
            monkeypatch.setenv("HIVE_PASSWORD", "planted-password")
            assert "planted" not in ask(project, status=1)
    connect(project, hive={"url": f"{hive.url};password=x"})
    assert "holds a password" in ask(project, status=2)


def test_no_sasl(project, hive):
    with hiveserver.started(hive.metastore, "NOSASL") as server:
        connect(project, hive={"url": server.url})
        ask(project)
    connect(project, hive={"url": f"{hive.url};auth=noSasl"})
    assert "`auth`" in ask(project, status=1)


def test_the_next_server_is_tried(project, hive):
    dead = f"127.0.0.1:{servers.free_port()}"
    connect(project, hive={"url": hive.url.replace("//", f"//{dead},"), "metastore": f"thrift://{dead},{hive.metastore.url}"})
    ask(project)
    load(project, ids(1), fresh(), create={})
    connect(project, hive={"url": f"thrift://{dead}"})
    assert codes(load(project, ids(1), fresh(), create={}, status=2)) == ["HIVE_UNREACHABLE"]


def test_kerberos_with_a_keytab_and_with_tickets(project, monkeypatch):
    with kerberos.started() as realm, hdfs_server.started(realm=realm) as hdfs, metastore.started(hdfs) as catalog, hiveserver.started(catalog, http=True) as hive:
        monkeypatch.setenv("KRB5_CONFIG", str(realm.krb5_conf))
        monkeypatch.setenv("KRB5CCNAME", f"FILE:{project / 'none'}")
        login = {"config": str(hdfs.conf), "principal": realm.principal, "keytab": str(realm.keytab)}
        for number, url in enumerate([hive.url, hive.http_url, hive.url.replace("hive/localhost", "hive/_HOST")]):
            connect(project, hive={"url": url, "hadoop": login})
            ask(project)
            load(project, ids(number), "t", create={"format": "orc"}, partition=f"n={number}")
        assert sorted(hive.rows("select id from t")) == [(0,), (1,), (2,)]
        assert not (project / "none").exists()

        connect(project, hive={"url": hive.url, "hadoop": {"config": str(hdfs.conf)}})
        assert "Kerberos" in ask(project, status=1)
        monkeypatch.setenv("KRB5CCNAME", realm.env["KRB5CCNAME"])
        assert read(project, "t") == [(0, "0"), (1, "1"), (2, "2")]


def test_high_availability_with_a_failover_during_the_run(project):
    with hdfs_server.started(high_availability=True) as hdfs:
        connect(project, files={"url": hdfs.url, "hadoop": {"config": str(hdfs.conf)}})
        project.pipeline(ids(*range(40)), {"type": "csv-output", "path": f"{hdfs.url}/tmp/a.csv"}, speed={"rows-per-second": 10})
        run = project.start("run", "p.pipeline.yaml", stderr=subprocess.PIPE)
        while not list(hdfs.files("/tmp")):
            assert run.poll() is None, run.stderr.read()
        hdfs.failover()
        assert run.wait() == 0, run.stderr.read()
        assert hdfs.get("/tmp/a.csv").count(b"\n") == 41
        project.pipeline({"type": "csv-input", "path": f"{hdfs.url}/tmp/*.csv"})
        assert len(project.rows("s0")) == 40


@pytest.mark.parametrize("version", ["1.1.0", "4.0.1"])
def test_the_oldest_and_the_newest_metastore(project, version):
    with metastore.started(version=version) as catalog:
        connect(project, hive={"url": catalog.url})
        for format in ["orc", "parquet", "text", "iceberg"]:
            fields = {"id": "int", "dt": "string"}
            load(project, rows(fields, [1, "a:b"], [2, None]), f"t_{format}", create={"format": format}, partition="dt")
            load(project, rows(fields, [3, "a:b"]), f"t_{format}", partition="dt", load="overwrite")
            for _ in range(2):
                load(project, ids(1), f"plain_{format}", create={"format": format})
            assert (read(project, f"t_{format}"), read(project, f"plain_{format}")) == ([(2, None), (3, "a:b")], [(1,), (1,)])
        project.pipeline(ids(1), output("t_orc", partition="dt=x", post_sql=["select 1"]))
        assert codes(project.run(status=2)) == ["NEEDS_HIVESERVER"]
