//! Problems of paths.

samovar_model::codes! {
    UNKNOWN_SCHEME: "Files cannot be reached through `{scheme}://`. Use a local path, hdfs://, viewfs:// or s3://.", "无法通过 `{scheme}://` 访问文件。请使用本地路径、hdfs://、viewfs:// 或 s3://。";
    LOGIN_IN_PATH: "A path cannot hold a user or a key. Give them in a connection to this address.", "路径中不能包含用户名或密钥。请在该地址的连接中填写。";
    BAD_GLOB: "This is not a pattern: {cause}. Use `*` for any text, and `?` for one character.", "通配符无效：{cause}。`*` 表示任意文本，`?` 表示一个字符。";
}
