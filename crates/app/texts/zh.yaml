# For each step type: `step`, each setting and each choice, as [title, description].
csv-input:
  step: [CSV 输入, 读取 CSV 等带分隔符的文本文件。]
  path: [文件, "单个文件，或 `in/**/*.csv` 这样的通配符。多个文件按路径顺序读取，`.gz` 文件自动解压。"]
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
  step: [Parquet 输入, 读取 Parquet 文件。]
  path: [文件, "单个文件，或 `in/**/*.parquet` 这样的通配符。类型以第一个文件为准，所有文件的字段必须一致。"]
  cut-nanoseconds: [舍弃纳秒, 把时间戳截断到微秒。不启用时，精度更高的值会成为错误行。]
hive-input:
  step: [Hive 输入, 读取项目数仓中的 Hive 表，分区键排在字段最后。]
  table: [表, "格式为 `库名.表名`。"]
  partition: [分区, "只读取指定的分区，例如 `dt=${bizdate}`。留空则读取全部。"]
rows:
  step: [常量数据, 手动输入或从电子表格粘贴的数据。]
  fields: [字段, 各字段及其类型。]
  rows: [数据, "每行的值按字段顺序排列，`null` 表示 NULL。"]
formula:
  step: [公式, 用 SQL 表达式计算字段。]
  fields: [字段, 各字段及其公式，按顺序计算，后面的公式可以引用前面的结果。与已有字段同名时会替换它。]
select:
  step: [选择字段, 保留、删除、重命名字段或转换类型。各项设置都使用输入时的字段名。]
  fields: [保留, 要保留的字段及其顺序。留空则全部保留。]
  drop: [删除, 要去掉的字段。]
  rename: [重命名, 字段及其新名称。]
  cast: [转换类型, 字段及其新类型，必要时附上日期或数字格式。转换会改变取值的行将成为错误行。]
sort:
  step: [排序, 对行排序。相等的行保持原有顺序，文本按 Unicode 码点比较。]
  by: [排序依据, "字段或公式，后面可加 `desc` 以及 `nulls first` 或 `nulls last`。NULL 视为最小值。"]
group:
  step: [分组汇总, 把每组行汇总为一行，输入无需事先排序。]
  by: [分组字段, 同一组的行在这些字段上取值相同。留空则所有行为一组。]
  fields: [汇总字段, "新字段及其汇总公式，例如 `sum(amount)`。留空则得到分组字段去重后的结果。"]
  keep-order: [保持顺序, 按各组首次出现的顺序输出。不启用时，每次运行的顺序可能不同。]
sql:
  step: [SQL 查询, 对输入执行一条 SELECT 查询。]
  sql: [SQL, "Spark SQL 语法。每个输入是一张以步骤名命名的表；`check.rest` 这样的端口对应表 `check_rest`。"]
  tables: [表别名, 按输入顺序为这些表另起名称。]
filter:
  step: [过滤, 保留满足条件的行。]
  condition: [条件, "结果为假或 NULL 的行从 `rest` 端口输出。"]
join:
  step: [连接, 按相等的键连接两个输入。输入无需排序，NULL 键不与任何行匹配。]
  kind: [连接方式, 决定输出哪些行。第一个输入是左表。]
  kind/inner: [内连接, 只输出匹配的行。]
  kind/left: [左连接, 匹配的行，以及左表中没有匹配的行。]
  kind/right: [右连接, 匹配的行，以及右表中没有匹配的行。]
  kind/full: [全连接, 匹配的行，以及两边没有匹配的行。]
  kind/semi: [半连接, 左表中有匹配的行，每行只输出一次。]
  kind/anti: [反连接, 左表中没有匹配的行。]
  keys: [连接键, "左表的键及右表中与之相等的键。两边同名的键只输出一次，其他重名字段加上 `_2`。"]
  keep-order: [保持顺序, 先按左表、再按右表的顺序输出。不启用时，每次运行的顺序可能不同。]
union:
  step: [合并, 依次输出各个输入的全部行。]
  mapping: [字段对齐, 各输入的字段如何对应。字段会采用能容纳所有输入值的类型。]
  mapping/by-name: [按名称, 同名字段相互对应；缺少该字段的输入取 NULL。]
  mapping/by-position: [按位置, 按先后顺序对应，字段名取自第一个输入。]
hive-output:
  step: [Hive 输出, 写入项目数仓中的 Hive 表。整个运行成功后表才会改变。]
  table: [表, "格式为 `库名.表名`。"]
  create: [自动建表, 表不存在时按输入字段创建。]
  create/format: [存储格式, 表中文件的格式。]
  create/format/parquet: [Parquet, Parquet 文件。]
  create/compression: [压缩格式, 文件的压缩方式。]
  create/compression/snappy: &snappy [Snappy, 速度快，兼容性最好。]
  create/compression/zstd: &zstd [Zstd, 体积更小，速度相近；旧版 Hive 和 Spark 无法读取。]
  create/compression/gzip: &gzip [Gzip, 体积小，速度慢。]
  create/compression/none: &none [不压缩, 不做压缩。]
  partition: [分区, "各分区键，例如 `dt=${bizdate}, city`。不写值的键是动态分区，取每行同名字段的值。"]
  load: [加载策略, 如何处理表中已有的数据。]
  load/append: [追加, 保留已有数据。]
  load/overwrite: [覆盖, 替换整表或静态分区的数据；动态分区只替换有新数据写入的分区。]
  mapping: [字段映射, 每一列由哪个字段填充：同名映射、同行映射或手动指定（未指定的列按同名映射）。写入会改变取值的行将成为错误行。]
csv-output:
  step: [CSV 输出, 写出 CSV 等带分隔符的文本。整个运行成功后才会替换文件。]
  path: [文件, "目标文件，所需文件夹会自动创建；以 `.gz` 结尾时自动压缩。"]
  delimiter: [分隔符, '可以是任意文本，`\t`、`\u0001` 表示对应的字符。含分隔符、引号或换行的值会加上引号。']
  encoding: [编码, 例如 utf-8、gbk、gb18030。含有该编码无法表示的字符的行将成为错误行。]
  header: [包含表头, 第一行是否写出字段名。]
  null-text: [NULL 标记, 表示 NULL 的文本。与之相同的值会加上引号。]
  crlf: [Windows 换行, 使用 CRLF 作为行尾。]
  for-spreadsheet: [供 Excel 打开, "为 UTF-8 文件添加 BOM，并在会被当作公式的文本前加 `'`。"]
parquet-output:
  step: [Parquet 输出, 写出 Parquet 文件。整个运行成功后才会替换文件。]
  path: [文件, 目标文件，所需文件夹会自动创建。]
  compression: [压缩格式, 数据页的压缩方式。]
  compression/snappy: *snappy
  compression/zstd: *zstd
  compression/gzip: *gzip
  compression/none: *none
