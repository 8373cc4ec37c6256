//! Problems of reaching Hive.

samovar_model::codes! {
    NOT_HIVE: "This is not a Hive address. Write jdbc:hive2://host:10000/default for HiveServer2, or thrift://host:9083 for a metastore.",
        "这不是 Hive 地址。HiveServer2 请写成 jdbc:hive2://host:10000/default，元数据服务请写成 thrift://host:9083。";
    HIVE_UNREACHABLE: "Cannot talk to {server}: {cause}. Check the address, and that `auth`, `principal`, `ssl` and `transportMode` in it are the server's.",
        "无法与 {server} 通信：{cause}。请检查地址，并确认其中的 `auth`、`principal`、`ssl` 和 `transportMode` 与服务端一致。";
    HIVE_REFUSED: "{server} says: {cause}.", "{server} 返回错误：{cause}。";
    NEEDS_HIVESERVER: "SQL needs HiveServer2. Use a connection whose URL starts with jdbc:hive2://.", "执行 SQL 需要 HiveServer2。请使用 URL 以 jdbc:hive2:// 开头的连接。";
    NEEDS_SPARK: "The connection has no Spark. Give it the URL of a Thrift Server as `spark`.", "该连接未配置 Spark。请在 `spark` 中填写 Thrift Server 的 URL。";
    NEEDS_METASTORE: "HiveServer2 does not say where its metastore is. Give the connection its address as `metastore`.",
        "HiveServer2 未提供元数据服务的地址。请在连接的 `metastore` 中填写。";
    TABLE_LOCKED: "`{name}` has been locked by others for {minutes} minutes. See who with SHOW LOCKS.", "表 `{name}` 已被其他会话锁定 {minutes} 分钟。可用 SHOW LOCKS 查看。";
}
