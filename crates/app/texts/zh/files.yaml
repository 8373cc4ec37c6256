csv-input:
  .: [CSV 输入, 读取 CSV 等带分隔符的文本文件。]
  path: [文件, "单个文件，或 `in/**/*.csv` 这样的通配符。多个文件按路径顺序读取，`.gz` 等压缩文件自动解压。"]
  name-filter: &name-filter [文件名过滤, 正则表达式。只读取文件名中有匹配的文件。]
  delimiter: [分隔符, '可以是任意文本，`\t`、`\u0001` 表示对应的字符。留空时在逗号、制表符、分号、`|` 和 `\u0001` 中自动识别。']
  encoding: [编码, 例如 utf-8、gbk、gb18030、big5、utf-16le。文件带 BOM 时以 BOM 为准。]
  header: [包含表头, "第一行是否为字段名。没有表头时按“字段类型”中的名称命名，否则为 `column1`、`column2` 等。"]
  fields: [字段类型, 为部分字段指定类型，必要时附上日期或数字格式。]
  infer: [推断类型, 根据取值推断其余字段的类型。不启用时它们都按文本读取。]
  quote: [引号, 包围含分隔符或换行的值的字符。留空表示不使用引号。]
  escape: [转义符, 让其后的引号或分隔符成为普通文本的字符，通常是反斜杠。]
  null-text: [NULL 标记, '表示 NULL 的文本（不带引号），例如 `\N` 或空文本。不设置时，空单元格在文本字段中是空文本，在其他字段中是 NULL。']
  skip-lines: [跳过行数, 表头上方有多少行。不设置时自动识别标题。]
  keep-empty-rows: [保留空行, 把只有分隔符的行也当作数据。电子表格常在数据之间和末尾保存这样的行。]
  file-field: [文件名字段, 以此名称添加一个字段，记录每行来自哪个文件。]
  line-field: [行号字段, 以此名称添加一个字段，记录每行在文件中的起始行号。]
parquet-input:
  .: [Parquet 输入, 读取 Parquet 文件。]
  path: [文件, "单个文件，或 `in/**/*.parquet` 这样的通配符。类型以第一个文件为准，所有文件的字段必须一致。"]
  name-filter: *name-filter
  cut-nanoseconds: &nanoseconds [舍弃纳秒, 把时间戳截断到微秒。不启用时，精度更高的值会成为错误行。]
orc-input:
  .: [ORC 输入, 读取 ORC 文件。]
  path: [文件, "单个文件，或 `hdfs://namenode/data/*.orc` 这样的通配符。类型以第一个文件为准，所有文件的字段必须一致。"]
  name-filter: *name-filter
  cut-nanoseconds: *nanoseconds
json-input:
  .: [JSON 输入, 读取 JSON：每行一个对象，或由对象组成的数组。嵌套的值按 JSON 文本读取，除非指定了类型。]
  path: [文件, "单个文件，或 `in/**/*.json` 这样的通配符。`.gz` 等压缩文件自动解压。"]
  name-filter: *name-filter
  rows: [行所在路径, "各行所在数组的路径，例如 `data.items`。不设置时为文件最外层。"]
  fields: [字段, 要读取的字段及其类型。不设置时每个键都是一个字段，类型根据取值推断。]
  paths: &json-paths [字段路径, "位于嵌套值中的字段及其路径，例如 `address.city`、`tags[0]`。"]
  other-fields: &other-fields [读取其他键, 未在“字段”中列出的 JSON 键是否也作为字段。不设置时，仅在没有列出任何字段时读取。]
  encoding: [编码, 例如 utf-8、gbk、utf-16le。文件带 BOM 时以 BOM 为准。]
  file-field: [文件名字段, 新增一个字段，记录每行来自哪个文件。]
json-output:
  .: [JSON 输出, 以 UTF-8 写出 JSON，每行数据是一个对象。整个运行成功后文件才会被替换。]
  path: [文件, "要写入的文件，所在文件夹会自动创建。文件名以 `.gz`、`.bz2` 或 `.zst` 结尾时自动压缩。"]
  replaces: &replaces [同时替换的文件, "`orders*` 这样的通配符。文件写好后，同一目录中名称匹配的其他文件会被删除，隐藏文件和 YAML 文件除外。"]
  unique-name: &unique-name [文件名加随机标记, "在文件名的第一个点之前加上 `__` 和随机标记，每次运行都新增一个文件。"]
  form: [文件形式, 各行在文件中的排列方式。]
  form/lines: [每行一个对象, Spark 和 Hive 可以直接读取。]
  form/array: [数组, 所有对象放在一个数组中。]
  paths: &nested-paths [字段路径, "要放入嵌套 JSON 对象的字段及其路径，例如 `address.city`。"]
csv-output:
  .: [CSV 输出, 写出 CSV 等带分隔符的文本。整个运行成功后才会替换文件。]
  path: [文件, "目标文件，所需文件夹会自动创建；以 `.gz`、`.bz2` 或 `.zst` 结尾时自动压缩。"]
  replaces: *replaces
  unique-name: *unique-name
  delimiter: [分隔符, '可以是任意文本，`\t`、`\u0001` 表示对应的字符。含分隔符、引号或换行的值会加上引号。']
  encoding: [编码, 例如 utf-8、gbk、gb18030。含有该编码无法表示的字符的行将成为错误行。]
  header: [包含表头, 第一行是否写出字段名。]
  null-text: [NULL 标记, 表示 NULL 的文本。与之相同的值会加上引号。]
  quote-blanks: [空白文本加引号, 空文本或只有空格的文本是否加上引号。]
  crlf: [Windows 换行, 使用 CRLF 作为行尾。]
  for-spreadsheet: [供 Excel 打开, "为 UTF-8 文件添加 BOM，并在会被当作公式的文本前加 `'`。"]
parquet-output:
  .: [Parquet 输出, 写出 Parquet 文件。整个运行成功后才会替换文件。]
  path: [文件, 目标文件，所需文件夹会自动创建。]
  replaces: *replaces
  unique-name: *unique-name
  compression: [压缩格式, 数据页的压缩方式。]
  compression/snappy: [Snappy, 速度快，兼容性最好。]
  compression/zstd: [Zstd, 体积更小，速度相近；旧版 Hive 和 Spark 无法读取。]
  compression/gzip: [Gzip, 体积小，速度慢。]
  compression/none: &none [不压缩, 不做压缩。]
orc-output:
  .: [ORC 输出, 写出 ORC 文件。整个运行成功后才会替换文件。]
  path: [文件, 目标文件，所需文件夹会自动创建。]
  replaces: *replaces
  unique-name: *unique-name
  compression: [压缩格式, 数据流的压缩方式。]
  compression/snappy: [Snappy, 速度快，兼容性最好。]
  compression/zlib: [Zlib, 体积小，速度慢，兼容性最好。]
  compression/zstd: [Zstd, 体积小，速度快；Hive 4 之前和 Spark 3.2 之前的版本无法读取。]
  compression/none: *none
bad-rows-input:
  .: [已保存的错误行, 读取管道的脏数据设置所保存的错误行文件。]
  path: [文件, 错误行文件。]
  fields: [字段类型, 为部分字段另行指定类型。输入步骤的错误行全部以文本保存。]
  reasons: [附带原因, 以文本形式给出每一行，并在前面加上出错的字段、取值、原因和位置。原因使用所选的语言。]
  reasons/en: [英文, 使用英文。]
  reasons/zh: [中文, 使用中文。]
