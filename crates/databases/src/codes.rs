//! Problems of databases.

samovar_model::codes! {
    UNKNOWN_CONNECTION: "There is no connection `{name}`. Add it under `connections` in samovar.yaml, or give a URL.",
        "连接 `{name}` 不存在。请在 samovar.yaml 的 `connections` 中添加，或直接填写 URL。";
    BAD_URL: "This is not a database's URL. Write mysql://user@host/db, postgresql://user@host/db, sqlite:file.db, or the JDBC form of one.",
        "这不是有效的数据库 URL。请写成 mysql://用户@主机/库、postgresql://用户@主机/库、sqlite:文件，或对应的 JDBC 形式。";
    PASSWORD_IN_PROJECT: "The URL of `{name}` holds a password, which would be shared with the project. Put it in an environment variable, and name that in `password-env`.",
        "连接 `{name}` 的 URL 中含有密码，会随项目一起泄露。请把密码放入环境变量，并在 `password-env` 中填写变量名。";
    PASSWORD_NOT_SET: "The environment variable {variable} is not set. Set it to the password of `{name}`.", "环境变量 {variable} 未设置，请把它设为连接 `{name}` 的密码。";
    CANNOT_CONNECT: "Cannot connect to {database}: {cause}. Check the address, the user and the password.", "无法连接 {database}：{cause}。请检查地址、用户名和密码。";
    DATABASE_FAILED: "Reading {database} failed: {cause}.", "读取 {database} 失败：{cause}。";
    TABLE_OR_SQL: "Give either `table` or `sql`. `where` and `split-key` go with `table`.", "`table` 和 `sql` 必须且只能填写一个；`where` 和 `split-key` 只能与 `table` 一起使用。";
    NOT_A_SPLIT_KEY: "`{name}` is not an integer column. Split on one that is, or leave the setting out.", "`{name}` 不是整数列。请选择整数列，或不设置切分键。";
}
