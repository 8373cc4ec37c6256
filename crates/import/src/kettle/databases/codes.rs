//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {
    CONNECTION_TO_ADD: "No file describes the connection `{name}`. Add one of that name to the project before a run.",
        "没有文件描述连接 `{name}`。请在运行前向项目添加同名连接。";
    CONNECTION_OUT_OF_REACH: "The connection `{name}` has `{option}` {text}, which Samovar has no counterpart of. Add one of that name to the project before a run.",
        "连接 `{name}` 的 `{option}` 为 {text}，Samovar 不支持。请在运行前向项目添加同名连接。";
    SHARED_FILE_UNREAD: "{path} is not well-formed XML, so its connections were not read.", "{path} 不是有效的 XML，因此没有读取其中的连接。";
}
