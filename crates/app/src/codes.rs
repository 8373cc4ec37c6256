//! Problems of commands.

samovar_model::codes! {
    BAD_CALL: "This is not a valid call: {cause}.", "调用无效：{cause}。";
    BAD_DOCUMENT_PATH: "A document must be inside the project, with a name that ends in {ending}, which `{path}` is not.",
        "文档必须位于项目内且以 {ending} 结尾，`{path}` 不符合要求。";
    CANNOT_LISTEN: "Cannot listen on port {port}: {cause}. Choose another with --port.", "无法监听端口 {port}：{cause}。请用 --port 指定其他端口。";
    BAD_NAME: "A name is letters, digits, `_`, `-`, `.` and spaces.", "名称只能包含中文、字母、数字、`_`、`-`、`.` 和空格。";
    CONNECTION_EXISTS: "There is a connection `{name}` already. Choose another name.", "连接 `{name}` 已存在，请换一个名称。";
    SCHEDULE_EXISTS: "There is a schedule `{name}` already. Choose another name.", "调度 `{name}` 已存在，请换一个名称。";
    PASSWORD_IN_SCHEDULE: "`{name}` holds a password, which would be shared with the project. Name a connection instead.", "`{name}` 中含有密码，会随项目一起泄露。请改用连接名。";
    NOT_OUR_RUN: "The run `{name}` was not started by this program, or not lately. Stop it where it runs.", "运行 `{name}` 不是本程序最近启动的。请在启动它的程序中停止。";
    NEEDS_A_PIPELINE: "This works on a pipeline, and {path} is a workflow.", "该操作只适用于管道，而 {path} 是工作流。";
    OUTSIDE_PROJECT: "{path} is not inside the project.", "{path} 不在项目内。";
    PUSH_FAILED: "The metrics did not reach the Pushgateway at {url}: {cause}.", "指标未能发送到 Pushgateway（{url}）：{cause}。";
    NOT_PENDING: "The rows of {path} have been replayed, or come from a run that committed nothing. Replaying them would load them twice.",
        "{path} 中的行已经重放过，或来自未提交任何数据的运行，重放会导致数据重复。";
    NO_SUCH_SAVED_ROW: "{path} has changed, and no longer has this row. Refresh the list.", "{path} 已被改动，其中不再有这一行。请刷新列表。";
    NOT_REPLAYABLE: "A saved {type} is only text, and cannot be replayed.", "{type} 类型的值只以文本形式保存，无法重放。";
    NOTHING_TO_REPLAY: "This pipeline has no saved bad rows that wait to be replayed.", "此管道没有等待重放的错误行。";
    DOCUMENT_EXISTS: "{path} exists already. Choose another name.", "{path} 已存在，请换一个名称。";
    NO_NAME: "A field needs a name.", "字段名不能为空。";
    NOT_AN_INPUT: "Only the rows of an input step can be pinned.", "只能固定输入步骤的数据。";
    USE_NOT_CHANGED: "`{name}` is still used here. If it means the renamed field, change it by hand.", "此处仍在使用 `{name}`。如果指的是被重命名的字段，请手动修改。";
    COLUMN_NOT_RENAMED: "`{name}` is a column of the target, not a field. Change it in the mapping.", "`{name}` 是目标的列，而不是字段。请在字段映射中修改。";
    WATERMARK_NOT_MOVED: "The watermark stays under the step's old name. Set it to {mark} here.", "增量水位仍记在步骤的旧名称下。请在此处把它设为 {mark}。";
}
