//! Problems of documents, graphs and parameters.

crate::codes! {
    INTERNAL: "Samovar met a fault of its own: {cause}. Please report it.", "Samovar 内部错误：{cause}。请向我们反馈。";
    CANNOT_READ: "Cannot read {path}: {cause}. Check the path and its permissions.", "无法读取 {path}：{cause}。请检查路径和权限。";
    CANNOT_WRITE: "Cannot write {path}: {cause}. Check the path, its permissions and the free space.",
        "无法写入 {path}：{cause}。请检查路径、权限和剩余空间。";
    BAD_YAML: "This is not valid YAML: {cause}. Check the indentation here, and put single quotes around a value that starts with or holds punctuation.", "YAML 格式有误：{cause}。请检查此处的缩进和冒号（须为半角），并给含有标点的值加上单引号。";
    YAML_TAG: "YAML takes a leading `!` for a tag, and would drop it. Put the value in quotes.", "YAML 会把开头的 `!` 当作标签并丢弃，请给该值加上引号。";
    DOCUMENT_NOT_UTF8: "A document must be UTF-8 text. Save it in that encoding.", "文档必须是 UTF-8 文本，请用该编码重新保存。";
    DOCUMENT_TOO_LARGE: "A document may be at most {limit} MB. Keep data in files of its own.", "文档不能超过 {limit} MB。请把数据放在单独的文件中。";
    UNKNOWN_VERSION: "This Samovar reads `version: 1`, not {version}. Open the document with the Samovar that saved it.",
        "当前版本只能读取 `version: 1`，而文档是 {version}。请用保存它的 Samovar 版本打开。";
    UNKNOWN_SETTING: "There is no setting `{name}` here. The settings are: {known}.", "此处没有设置项 `{name}`。可用的设置项：{known}。";
    MISSING_SETTING: "`{name}` is required. Give it a value.", "`{name}` 是必填项，请填写。";
    EXPECTED_TEXT: "This must be text. Put it in quotes.", "此处应为文本，请加上引号。";
    EXPECTED_BOOLEAN: "This must be true or false.", "此处应为 true 或 false。";
    EXPECTED_COUNT: "This must be a whole number, 0 or more.", "此处应为不小于 0 的整数。";
    EXPECTED_NUMBER: "This must be a number.", "此处应为数字。";
    EXPECTED_LIST: "This must be a list, such as [a, b].", "此处应为列表，例如 [a, b]。";
    EXPECTED_MAP: "This must be a map, such as { {key}: … }.", "此处应为映射，例如 { {key}: … }。";
    UNKNOWN_CHOICE: "`{name}` is not a choice here. Choose one of: {known}.", "`{name}` 不是可选值。请从以下选项中选择：{known}。";
    BAD_SETTING: "This setting cannot be used: {cause}.", "该设置无效：{cause}。";
    OUT_OF_BOUNDS: "This must be from {least} to {most}.", "此处应在 {least} 到 {most} 之间。";
    UNKNOWN_ENVIRONMENT: "There is no environment `{name}`. The environments in samovar.yaml are: {known}.", "环境 `{name}` 不存在。samovar.yaml 中的环境：{known}。";
    GIVE_SECRET_AGAIN: "The parameter `{name}` held a password, which is never stored. Give it again.", "参数 `{name}` 中含有密码，因此未被保存。请重新传入。";
    NOT_BAD_ROWS: "{path} is not a file of saved bad rows. Its first line must stay as Samovar wrote it.", "{path} 不是已保存的错误行文件。其第一行必须保持原样。";
    NOT_A_TIME: "This is not a time. Write it as 2024-01-31, 20240131 or 2024-01-31 08:00:00.", "这不是有效的时间。请写成 2024-01-31、20240131 或 2024-01-31 08:00:00。";
    NOT_A_STEP: "This is not a length of time. Write a count of hours, days, weeks, months or years, such as `1 month`.", "这不是有效的时长。请写成若干 hours、days、weeks、months 或 years，例如 `1 month`。";
    END_BEFORE_START: "The end lies before the start.", "结束时间早于开始时间。";
    TOO_MANY_SPANS: "There would be more than {limit} spans. Take longer steps.", "时间段将超过 {limit} 个，请加大步长。";
    UNKNOWN_ZONE: "`{name}` is not a time zone. Use a name such as Asia/Shanghai or UTC.", "`{name}` 不是有效的时区。请使用 Asia/Shanghai、UTC 等名称。";
    BAD_STEP_NAME: "A step's name is 1 to 64 letters, digits and `_`. Put free text in `label`.",
        "步骤名称只能包含中文、字母、数字和下划线，且不超过 64 个字符。其他文字请写在 `label` 中。";
    DUPLICATE_STEP: "Two steps have this name. Rename one.", "有两个步骤同名，请重命名其中一个。";
    UNKNOWN_STEP: "There is no step `{name}`. Name one that exists.", "步骤 `{name}` 不存在，请指定已有的步骤。";
    DUPLICATE_HOP: "`{name}` is connected twice. Remove one hop; to join a step with itself, put a select step on one side.", "`{name}` 被重复连接。请删除一条连线；如需自连接，请在其中一侧加一个选择字段步骤。";
    CYCLE: "These steps feed each other in a circle: {steps}. Remove one of the hops.", "这些步骤构成了环：{steps}。请删除其中一条连线。";
    AMBIGUOUS_NAME: "`{name}` could be any of {known}. Spell it with the exact case.", "`{name}` 可能指 {known} 中的任意一个，请按准确的大小写书写。";
    MISSING_PARAMETER: "The parameter `{name}` has no value. Declare it among the document's parameters, with a default or a value for this run (-p {name}=VALUE).",
        "参数 `{name}` 没有值。请在文档的参数中声明它，并给出默认值或本次运行的值（-p {name}=值）。";
    UNUSED_PARAMETER: "This document has no parameter `{name}`. Check the spelling.", "此文档没有参数 `{name}`，请检查拼写。";
    CIRCULAR_PARAMETER: "The default of `{name}` depends on itself. Give it a plain value.", "参数 `{name}` 的默认值引用了自身，请改为固定值。";
    PARAMETER_TOO_LONG: "With its parameters this text is over {limit} MB. Shorten them.", "代入参数后文本超过 {limit} MB，请缩短参数。";
    BAD_REFERENCE: "`{text}` is not a parameter reference. The forms are ${…}, ${… - 1 month} and ${…:yyyyMM}; a literal `${` is written `$${`.",
        "`{text}` 不是有效的参数引用。可用形式：${…}、${… - 1 month}、${…:yyyyMM}；如需 `${` 本身，请写成 `$${`。";
    PARAMETER_NOT_A_DATE: "The parameter `{name}` must be a date here, as yyyyMMdd, yyyy-MM-dd or yyyy-MM-dd HH:mm:ss.",
        "参数 `{name}` 在此处必须是日期，格式为 yyyyMMdd、yyyy-MM-dd 或 yyyy-MM-dd HH:mm:ss。";
    UNSAFE_PARAMETER: "Outside quotes, `{name}` may only be a number or a name. Put it in quotes, or add `:raw` if it holds SQL.",
        "在引号之外，参数 `{name}` 只能是数字或标识符。请加上引号；若它本身是 SQL，请加 `:raw`。";
    BAD_DATE_MASK: "The date mask `{mask}` cannot use `{part}` there. Use yyyy MM dd HH mm ss SSS, in exactly that case, and put other letters in single quotes.",
        "日期格式 `{mask}` 中此处不能使用 `{part}`。请使用 yyyy MM dd HH mm ss SSS（注意大小写），其他字母请放在单引号内。";
    UNKNOWN_CONNECTION: "There is no connection `{name}`. Add it under `connections` in samovar.yaml, or give a URL.",
        "连接 `{name}` 不存在。请在 samovar.yaml 的 `connections` 中添加，或直接填写 URL。";
    PASSWORD_IN_PROJECT: "The URL of `{name}` holds a password, which would be shared with the project. Keep it in the keyring, or in an environment variable that `password-env` names.",
        "连接 `{name}` 的 URL 中含有密码，会随项目一起泄露。请把密码存入系统钥匙串，或放入环境变量并在 `password-env` 中填写变量名。";
    PASSWORD_NOT_SET: "The environment variable {variable} is not set. Set it to the password of `{name}`.", "环境变量 {variable} 未设置，请把它设为连接 `{name}` 的密码。";
    PASSWORD_NOT_STORED: "The keyring has no password for {database}. Store it in the connection's dialog, or with `samovar password {name}`.",
        "系统钥匙串中没有 {database} 的密码。请在连接对话框中保存，或运行 `samovar password {name}`。";
    KEYRING_NOT_USED: "`{name}` does not take its password from the keyring. Add `keyring: true` to it in samovar.yaml.", "连接 `{name}` 未使用系统钥匙串。请在 samovar.yaml 中为它加上 `keyring: true`。";
    KEYRING_FAILED: "The system's keyring cannot be used: {cause}. Unlock it, or name an environment variable in `password-env`.",
        "无法使用系统钥匙串：{cause}。请先解锁，或在 `password-env` 中指定环境变量。";
    SECRET_IN_PROPERTIES: "`{name}` would be shared with the project. Keep it in core-site.xml, or name an environment variable in `secret-key-env`.",
        "`{name}` 会随项目一起泄露。请把它放在 core-site.xml 中，或在 `secret-key-env` 中指定环境变量。";
    STOPPED: "The run was stopped.", "运行已停止。";
    NOT_A_HOP: "No hop comes from `{name}`. The hops are: {known}.", "没有来自 `{name}` 的连线。现有连线：{known}。";
    HOP_DISABLED: "The hop from `{name}` is disabled, so what only it leads to does not run.", "来自 `{name}` 的连线已禁用，只能经由它到达的部分不会运行。";
    READ_ONLY_CONNECTION: "The connection `{name}` is marked read-only, so it cannot be a target. Choose another, or remove its `read-only`.",
        "连接 `{name}` 已标记为只读，不能作为写入目标。请另选连接，或去掉它的 `read-only`。";
    NOT_IMPORTED: "`{name}` was not imported: {reason} Replace it.", "`{name}` 未能导入：{reason} 请替换它。";
}
