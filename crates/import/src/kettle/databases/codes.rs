//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {
    CONNECTION_TO_ADD: "No file describes the connection `{name}`. Add one of that name to the project before a run.",
        "没有文件描述连接 `{name}`。请在运行前向项目添加同名连接。";
    CONNECTION_OUT_OF_REACH: "The connection `{name}` has `{option}` {text}, which Samovar has no counterpart of. Add one of that name to the project before a run.",
        "连接 `{name}` 的 `{option}` 为 {text}，Samovar 不支持。请在运行前向项目添加同名连接。";
    QUERY_WRITES: "This step only reads here, and its SQL has {word}. Run that in an `execute-sql` step or an `sql` action.",
        "此步骤在这里只能读取，而它的 SQL 中含有 {word}。请改用 `execute-sql` 步骤或 `sql` 动作执行。";
    SEVERAL_STATEMENTS: "This step takes one statement here. Give each a step of its own.", "此步骤在这里只能执行一条语句。请把每条语句放在单独的步骤中。";
    OTHER_PARAMETER_COUNT: "The SQL has {marks} `?`, but there are {count} values for them.", "SQL 中有 {marks} 个 `?`，但对应的值有 {count} 个。";
    VALUE_IN_SQL_TEXT: "Kettle pastes `{name}` into the SQL's text, and here it can only be bound as a whole value. Build the statement in a field, and run it with `sql-field`.",
        "Kettle 把 `{name}` 直接拼入 SQL 文本，而这里只能把它作为完整的值绑定。请在字段中拼出语句，再用 `sql-field` 执行。";
    SCRIPT_NOT_SEEN: "Another step reads `{table}`, and would not see what this one does to it before the run's commit. Run this in an `sql` action before the pipeline.",
        "另一个步骤会读取 `{table}`，但在运行提交之前看不到此步骤对它的修改。请在管道之前用 `sql` 动作执行。";
    SHARED_FILE_UNREAD: "{path} is not well-formed XML, so its connections were not read.", "{path} 不是有效的 XML，因此没有读取其中的连接。";
}
