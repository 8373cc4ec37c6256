//! Problems of files.

samovar_model::codes! {
    NO_NAME_MATCHES: "The filter matches the name of no file of {path}.", "{path} 中没有文件名与过滤条件匹配的文件。";
    NO_SUCH_FILE: "No file matches {path}. Check the path; a relative one starts at the project's folder.", "没有与 {path} 匹配的文件。请检查路径；相对路径从项目文件夹算起。";
    NOT_A_FILE: "{path} is not a plain file. Name a file, or files as in folder/*.csv.", "{path} 不是普通文件。请指定文件，或使用 folder/*.csv 这样的通配符。";
    BAD_SAVED_ROW: "This is not a saved bad row: {cause}. Keep it one line of JSON, with each value in quotes or null.", "这不是有效的错误行记录：{cause}。每条记录须为一行 JSON，取值须加引号或为 null。";
    STILL_MALFORMED: "This line could not be cut into its fields. Correct them under `row`, and delete `malformed`.", "该行未能拆分为字段。请修正 `row` 中的取值，并删除 `malformed`。";
    UNKNOWN_ENCODING: "`{name}` is not an encoding that can be used here. Use a name such as utf-8, gbk, gb18030 or big5.",
        "此处不能使用编码 `{name}`。请使用 utf-8、gbk、gb18030、big5 等。";
    WRONG_ENCODING: "These bytes are not {encoding} text. Set `encoding` to that of the file, such as gbk or utf-16le; save a spreadsheet as CSV first.",
        "这些字节不是 {encoding} 文本。请把 `encoding` 设为文件实际使用的编码，例如 gbk 或 utf-16le；电子表格请先另存为 CSV。";
    UNMAPPABLE: "{encoding} has no character `{character}`. Write utf-8 or gb18030, or connect the `errors` port.",
        "{encoding} 编码中没有字符 `{character}`。请改用 utf-8 或 gb18030，或连接 `errors` 端口。";
    BAD_MARK: "The quote and the escape must each be one ASCII character, or empty. The delimiter must hold neither, nor a line break.",
        "引号和转义符只能是一个 ASCII 字符或留空；分隔符中不能包含它们，也不能包含换行。";
    EMPTY_FILE: "The file is empty, or `skip-lines` skips all of it, so its fields are unknown. List them in `fields` if that is expected.",
        "文件为空或已被 `skip-lines` 全部跳过，无法确定字段。如属正常情况，请在 `fields` 中列出字段。";
    OTHER_DELIMITER: "The file is separated by {found}, not by {given}. Set `delimiter` to that, or leave it out to have it found.",
        "文件的分隔符是 {found} 而不是 {given}。请修改 `delimiter`，或留空以自动识别。";
    AMBIGUOUS_DELIMITER: "The file could be separated by {first} or by {second}. Set `delimiter`.", "文件的分隔符可能是 {first}，也可能是 {second}。请设置 `delimiter`。";
    AMBIGUOUS_VALUES: "This could be read as {first} or as {second}. Give the field a type and a mask in `fields`, or the type string.",
        "该值既可按 {first} 也可按 {second} 解释。请在 `fields` 中为字段指定类型和格式，或指定为 string。";
    TITLE_SKIPPED: "The {count} line(s) above the header were taken for a title. Set `skip-lines` to say otherwise.",
        "表头上方的 {count} 行被当作标题跳过。如有不同，请设置 `skip-lines`。";
    DOUBTFUL_TITLE: "This could be the header below a title, or a row below a short header. Set `skip-lines` to {count} or to 0.",
        "此行既可能是标题下方的表头，也可能是数据。请把 `skip-lines` 设为 {count} 或 0。";
    BAD_NULL_TEXT: "The text for NULL is never quoted, so it cannot hold the delimiter, a quote or a line break.", "NULL 标记不会加引号，因此不能包含分隔符、引号或换行。";
    BAD_GZIP: "This is not a whole compressed file: {cause}. Copy or compress it again.", "这不是完整的压缩文件：{cause}。请重新复制或压缩。";
    NOT_A_TARGET: "`{path}` is a folder or a device. Name a file.", "`{path}` 是文件夹或设备，请指定一个文件。";
    HEADER_IS_DATA: "The first line looks like data, but is read as the header. Set `header` to say which it is.",
        "第一行看起来是数据，却会被当作表头。请设置 `header` 予以明确。";
    TOO_MANY_FIELDS: "A file may have at most {limit} fields. Check the delimiter.", "一个文件最多包含 {limit} 个字段，请检查分隔符。";
    OTHER_FIELDS: "This file has the fields {found}, but the first has {expected}. Read it with a step of its own, and merge with a union step.",
        "此文件的字段是 {found}，而第一个文件是 {expected}。请用单独的步骤读取，再用合并步骤合并。";
    WRONG_CELL_COUNT: "This line has {found} field(s) where {expected} are expected. Check its delimiters and quotes, or connect the `errors` port.",
        "该行有 {found} 个字段，应为 {expected} 个。请检查分隔符和引号，或连接 `errors` 端口。";
    BROKEN_QUOTES: "Text follows a closing quote. Double the quotes inside a value, set `escape` if the file uses a backslash, or connect the `errors` port.",
        "结束引号之后还有内容。值中的引号应写两次；若文件使用反斜杠转义，请设置 `escape`；或连接 `errors` 端口。";
    UNCLOSED_QUOTE: "A quote opens here and never closes. Close it, or set `quote` to empty if the file has no quoting.",
        "此处的引号没有闭合。请补全引号；若文件不使用引号，请把 `quote` 设为空。";
    LINE_TOO_LONG: "The row that starts here is longer than {limit} MB. Look for a quote that never closes.", "从此处开始的一行超过 {limit} MB，请检查是否有未闭合的引号。";
    BAD_PARQUET: "This is not a whole Parquet file: {cause}. Copy or write it again.", "这不是完整的 Parquet 文件：{cause}。请重新复制或生成。";
    NANOSECONDS: "Timestamps hold microseconds, and this one has more digits. Set `cut-nanoseconds` to drop them.",
        "时间戳精确到微秒，而该值的位数更多。如可舍弃，请设置 `cut-nanoseconds`。";
    TYPE_NOT_STORED: "This column cannot be {type}. Convert it in a formula step.", "该列不能是 {type} 类型，请先在公式步骤中转换。";
    BAD_ORC: "This is not a whole ORC file: {cause}. Copy or write it again.", "这不是完整的 ORC 文件：{cause}。请重新复制或生成。";
    ACID_FILE: "This file belongs to a transactional table, and holds changes rather than rows. Read the table with a query in hive-input.",
        "该文件属于事务表，其中保存的是变更而不是数据行。请在 Hive 输入步骤中用查询读取该表。";
    NULL_IN_REQUIRED: "The table does not allow NULL here. Fill it in a formula step, or connect the `errors` port.", "该表不允许此处为 NULL。请在公式步骤中补值，或连接 `errors` 端口。";
    SEVERAL_IN_UNION: "A uniontype holds one value, and this struct has several.", "uniontype 只能保存一个值，而该结构体有多个值。";
    TEXT_TOO_LONG: "The column holds at most {limit} characters, and Hive would cut off the rest. Widen it, or connect the `errors` port.",
        "该列最多容纳 {limit} 个字符，多余部分会被 Hive 截断。请加宽该列，或连接 `errors` 端口。";
    LAST_SECOND: "ORC cannot hold a fraction of the last second of 1969: it would be read a second later.", "ORC 无法保存 1969 年最后一秒内带小数的时间，读出时会晚一秒。";
    SKIPPED_TIME: "Clocks in {zone} skipped this time, so Hive would read another from Parquet. Use ORC, or connect the `errors` port.",
        "{zone} 时区因夏令时跳过了该时刻，Hive 从 Parquet 中读出的将是另一个时间。请改用 ORC，或连接 `errors` 端口。";
    BAD_JSON: "This is not a JSON object: {cause}.", "这不是有效的 JSON 对象：{cause}。";
    BAD_JSON_TEXT: "This is not a JSON object: {cause}. To go past such rows, set `error-limit` with `dirty`, or connect the `errors` port.", "这不是有效的 JSON 对象：{cause}。如需跳过此类行，请设置 `error-limit` 和 `dirty`，或连接 `errors` 端口。";
    JSON_TOO_LONG: "A value here has more than {limit} MB. If the rows lie inside it, give their path in `rows`.", "此处有一个值超过 {limit} MB。如果各行位于其中，请在 `rows` 中填写路径。";
    BAD_JSON_PATH: "`{path}` is not a path to one value. Write it as `a.b[0]` or `$['a.b']`.", "`{path}` 不是指向单个值的路径。请写成 `a.b[0]` 或 `$['a.b']`。";
    BAD_JSON_TARGET: "`{path}` is not a place for a field. Write it as `a.b`, and give each field its own.", "`{path}` 不能用来存放字段。请写成 `a.b`，且每个字段的位置不能相同。";
    NO_SUCH_JSON_PATH: "There is nothing at `{path}`. Check the path.", "`{path}` 处没有内容，请检查路径。";
    KEY_TWICE: "The object has this key twice, with two values.", "该对象中这个键出现了两次，且取值不同。";
    NEVER_FOUND: "None of the first {count} rows has this field, so it is NULL there. Check its name or its path.", "前 {count} 行都没有该字段，其值为 NULL。请检查名称或路径。";
    NO_MESSAGE_FIELDS: "There is no row to take the fields from. List them in `fields`.", "没有可用来推断字段的数据。请在 `fields` 中列出字段。";
    TOO_MANY_KEYS: "The objects have more than {limit} different keys. List those that are wanted in `fields`.", "这些对象的不同键超过 {limit} 个。请在 `fields` 中列出需要的字段。";
    ONLY_FOR_JSON: "Only JSON has paths, and a raw message is one field.", "只有 JSON 才有路径；原始消息只有一个字段。";
    NOT_ONE_LINE: "The message is not one line of CSV: it has several, or a quote that is never closed.", "该消息不是一行 CSV：它有多行，或引号没有闭合。";
    OTHER_CELL_COUNT: "The message has {found} values, and not {expected}. Check the delimiter and the fields.", "该消息有 {found} 个值，而不是 {expected} 个。请检查分隔符和字段。";
    NO_VALUE: "The message has no value, as one that deletes its key. Set `key-field` to read it as a row.", "该消息没有内容（通常表示删除其键）。设置 `key-field` 后可将它读为一行。";
    NO_FILE_NAMED: "No file is named. Set `path` or `files`.", "没有指定文件。请设置 `path` 或 `files`。";
    FIELD_NEEDS_INPUT: "A field can name files only if rows come into the step. Connect one to it.", "只有存在输入行时才能从字段获取文件名。请连接一个上游步骤。";
    FILE_TOO_LARGE: "A file that is read whole may have {limit} MB. Read its lines with text-input.", "整体读取的文件不能超过 {limit} MB。请用文本输入步骤按行读取。";
    BAD_PROPERTIES: "This is not a properties file: {cause}.", "这不是有效的 properties 文件：{cause}。";
    BAD_WIDTH: "A width or a start must lie between 1 and {limit}.", "宽度和起始位置必须在 1 到 {limit} 之间。";
    WRONG_LINE_WIDTH: "This line is {found} wide, and not {expected}. Check `widths` and `in-bytes`, or set `short-lines` or `long-lines`.",
        "该行的宽度是 {found}，应为 {expected}。请检查 `widths` 和 `in-bytes`，或设置 `short-lines`、`long-lines`。";
    CHARACTER_CUT: "A field of this line starts or ends inside a character. Check `widths` and `encoding`.", "该行有字段的边界落在一个字符的中间。请检查 `widths` 和 `encoding`。";
    TOO_WIDE: "The value does not fit into one line that is {limit} wide. Widen the field, or cut the value in a formula step.", "该值无法放入宽度为 {limit} 的一行。请加宽字段，或在公式步骤中截断。";
    FILES_NOT_NUMBERED: "With `rows-per-file` the file's name must have a place for its number, as the help of that setting shows, and cannot come from a field.",
        "设置 `rows-per-file` 后，文件名中必须留出序号的位置（见该设置的说明），且不能取自字段。";
    CANNOT_APPEND: "{path} cannot be added to, since it is not local or is a zip archive. Write a new file in each run.", "{path} 不是本地文件或者是 zip 压缩包，无法追加。请每次运行写一个新文件。";
    OUTSIDE_FOLDER: "This file lies outside the folder `{path}`. Set `any-folder` if that is meant.", "该文件不在文件夹 `{path}` 之内。如确有需要，请设置 `any-folder`。";
    BAD_NAME_FILTER: "The filter is not a regular expression: {cause}", "过滤条件不是有效的正则表达式：{cause}";
    NEEDS_QUOTES: "This value holds the delimiter or a line break, and would shift the columns. Replace those in a formula first.",
        "该值含有分隔符或换行，会导致列错位。请先用公式替换掉它们。";
    SPARK_NEEDS_LINES: "On Spark each line must be one whole row. Correct this one, or run on this machine.", "在 Spark 上，每一行文本必须是一条完整的记录。请修正该行，或在本机运行。";
    SPARK_NEW_KEY: "The first rows did not have these keys. Declare the fields, or run on this machine.", "开头的几行中没有这些键。请声明字段，或在本机运行。";
}
