//! Problems of these steps.

samovar_model::codes! {
    ONE_SOURCE_NEEDED: "Give either `path`, or one incoming field to read from. A field needs a hop into the step, and `path` allows none.",
        "请填写 `path`，或指定一个输入字段，二者取其一。指定字段时需要有连线进入此步骤，使用 `path` 时则不能有。";
    SETTINGS_CLASH: "Give only one of {known}.", "{known} 只能填写一个。";
    INPUT_TOO_LARGE: "A document that is read whole may have {limit} MB. Split it, or read JSON with json-input.", "整体读入的文档不能超过 {limit} MB。请拆分，或改用 JSON 输入步骤读取 JSON。";
    NESTED_TOO_DEEP: "The document nests more than {limit} deep.", "文档的嵌套超过了 {limit} 层。";
    MALFORMED_JSON: "This is not JSON: {cause}.", "不是有效的 JSON：{cause}。";
    NOT_A_JSON_PATH: "`{path}` is not a JSONPath that Samovar can follow. Write it like $.items[*].id, $..id or $.items[?(@.price > 5)].id.",
        "`{path}` 不是可用的 JSONPath。示例：$.items[*].id、$..id、$.items[?(@.price > 5)].id。";
    PATH_FINDS_NOTHING: "The document has nothing at `{path}`. Check the path, or turn `required` off.", "文档中 `{path}` 处没有内容。请检查路径，或关闭 `required`。";
    UNEVEN_PATHS: "`{path}` finds {found} values, but the paths before it find {expected}. Give the path of the rows in `rows`, and start the fields' paths there.",
        "`{path}` 找到 {found} 个值，而之前的路径找到 {expected} 个。请在 `rows` 中填写各行的路径，字段路径从该处写起。";
    ARRAY_TOO_LARGE: "One array may have {limit} MB. Gather fewer rows, or write a file with json-output.", "单个数组不能超过 {limit} MB。请减少合并的行数，或改用 JSON 输出步骤写入文件。";
    MALFORMED_XML: "This is not XML at line {line}, column {column}: {cause}.", "第 {line} 行第 {column} 列不是有效的 XML：{cause}。";
    XML_PART_TOO_LARGE: "More than {limit} MB would be held at once. A larger file needs `rows` as a plain path such as /a/b, and fields that stay inside their row.",
        "需要同时保留的内容超过 {limit} MB。更大的文件要求 `rows` 是 /a/b 这样的简单路径，且字段路径不超出所在的行。";
    NOT_AN_XPATH: "`{path}` is not an XPath that Samovar can follow: {cause}.", "`{path}` 不是可用的 XPath：{cause}。";
    BAD_XML_NAME: "`{name}` cannot name an XML element or attribute. Use letters, digits, `_`, `-` and `.`, starting with a letter.",
        "`{name}` 不能用作 XML 元素或属性的名称。请以字母开头，只使用字母、数字、`_`、`-` 和 `.`。";
    NOT_AN_XML_CHARACTER: "XML cannot hold the character U+{code}. Remove it in a formula, or connect the `errors` port.", "XML 不能包含字符 U+{code}。请先用公式去掉，或连接 `errors` 端口。";
    NOT_A_WORKBOOK: "This is not a whole xlsx, xls or ods file without a password: {cause}.", "这不是完整且未加密的 xlsx、xls 或 ods 文件：{cause}。";
    WORKBOOK_SWELLS: "This workbook unpacks to over {limit} MB and over {ratio} times its size, so it is not read. Save it again, or as CSV.", "此工作簿解压后超过 {limit} MB，且超过自身大小的 {ratio} 倍，因此不予读取。请重新保存，或另存为 CSV。";
    UNKNOWN_SHEET: "There is no sheet `{name}`. The sheets are: {known}.", "工作表 `{name}` 不存在。现有的工作表：{known}。";
    EMPTY_SHEET: "No sheet has a row, so the fields are unknown. List them in `columns` if that is expected.", "工作表中没有任何行，无法确定字段。如属正常情况，请在 `columns` 中列出字段。";
    SHEET_TITLE_SKIPPED: "The {count} row(s) above the header were taken for a title. Set `skip-rows` to say otherwise.", "表头上方的 {count} 行被当作标题跳过。如有不同，请设置 `skip-rows`。";
    OTHER_SHEETS_LEFT: "Only the sheet `{name}` is read, and not {known}. Set `sheets` to choose.", "只读取工作表 `{name}`，不读取 {known}。可用 `sheets` 指定。";
    FIGURES_AS_TEXT: "This field mostly looks like numbers or dates, but is read as text because this cell is text. Unless it holds codes, give it a type, and a mask if needed, in `types`.",
        "此字段的值大多像数字或日期，但因为这个单元格是文本，整个字段按文本读取。如果它不是编号，请在“字段类型”（`types`）中指定类型，必要时附上格式。";
    CELL_WITHOUT_FIELD: "Column {column} has a value here, but no header. Give it one, or list the fields in `columns`.", "第 {column} 列在此处有值，却没有表头。请补上表头，或在 `columns` 中列出字段。";
    NOT_XLSX: "Only xlsx is written. End the file's name with .xlsx.", "只能写出 xlsx 格式，文件名须以 .xlsx 结尾。";
    SHEET_IS_FULL: "A sheet holds {rows} rows and {columns} columns. Write less, or write CSV.", "一个工作表最多容纳 {rows} 行、{columns} 列。请减少数据，或改为写出 CSV。";
    CELL_IS_FULL: "A cell holds {limit} characters. Shorten the text, or connect the `errors` port.", "一个单元格最多容纳 {limit} 个字符。请缩短文本，或连接 `errors` 端口。";
    NO_ANSWER: "The request to {url} got no usable answer: {cause}.", "对 {url} 的请求没有得到可用的响应：{cause}。";
    BAD_STATUS: "{url} answered {cause}. Change `bad-statuses` to go on with such answers, or connect the `errors` port.",
        "{url} 的响应是 {cause}。如需继续处理这类响应，请修改 `bad-statuses`，或连接 `errors` 端口。";
    SECRET_NOT_SET: "The environment variable {variable} is not set. Set it to what the server asks for.", "环境变量 {variable} 未设置，请把它设为服务器要求的凭据。";
    NOT_SENT: "This step's {method} requests may change something, so only a run sends them. Preview the step before it.",
        "此步骤的 {method} 请求可能修改数据，只有正式运行才会发送。请预览它之前的步骤。";
}
