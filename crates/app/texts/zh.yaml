# For each step type, each action and the run controls: `.`, each setting and each choice, as [title, description].
table-input:
  .: [表输入, 从数据库读取表或查询结果。]
  connection: [连接, "`samovar.yaml` 中的连接名，或 `mysql://用户@主机/库`、`postgresql://用户@主机/库`、`sqlite:文件` 这样的 URL。"]
  table: [表, "表或视图，写成 `表名` 或 `模式.表名`。只读取后续步骤用到的列，不保证行的顺序。"]
  where: [过滤条件, 对表中的行进行过滤，使用数据库自己的 SQL 语法。]
  sql: [SQL, 不指定表时，可填写一条 SELECT 语句（数据库自己的语法）。除增量或分段读取外，结果保持其顺序。]
  incremental: [增量读取, 只读取之前的运行尚未读取的行。]
  incremental/column: [增量列, 取值只增不减的列，例如自增 ID 或更新时间。]
  incremental/keys: [区分列, 用于区分增量列取值相同的行。不设置时使用所有列，因此这样的行被修改后会再次读取。]
  fields: [字段类型, "为部分字段另行指定类型，例如把含有 `0000-00-00` 的日期列读为 `string`。"]
  split-key: [切分键, 按此整数列分段并行读取。不设置时使用主键的第一列。]
  readers: [读取并发数, 同时读取一张表的连接数。不设置时按管道的速度设置。]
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
kafka-input:
  .: [Kafka 输入, 从上次提交的位置读取 Kafka 主题：读到当前末尾，或持续读取。]
  connection: &kafka [连接, "`samovar.yaml` 中的连接名，或 `kafka://主机:9092` 这样的 URL。"]
  topics: [主题, 一个或多个主题，用逗号分隔。]
  group: [消费者组, 每次提交后把偏移量告知该组，便于其他工具查看积压。]
  start: [起始位置, "首次运行从哪里开始：`earliest`（最早）、`latest`（最新）、`group`（消费者组的偏移量），或 `2024-01-31 08:00:00` 这样的时间。"]
  continuous: [持续读取, 一直运行到被停止，每批提交一次。]
  min-sync-seconds: [最小同步间隔（秒）, 追上进度后，两批之间至少间隔的时间。]
  format: &message-format [消息格式, 每条消息的内容。]
  format/json: &message-json [JSON, 一个对象。]
  format/csv: &message-csv [CSV, 一行 CSV。]
  format/raw: &message-raw [原始内容, 一个字段，文本或字节。]
  fields: [字段, 各字段及其类型；CSV 按顺序对应。不设置时根据最早的消息推断。]
  paths: *json-paths
  other-fields: *other-fields
  delimiter: &message-delimiter [分隔符, '适用于 CSV，单个字符；`\t`、`\u0001` 表示对应的字符。']
  encoding: [编码, 例如 utf-8、gbk。]
  key-field: [消息键字段, 新增一个字段，记录消息的键。此时没有内容的消息读为各字段都是 NULL 的一行，而不是错误行。]
  topic-field: [主题字段, 新增一个字段，记录消息的主题。]
  partition-field: [分区字段, 新增一个字段，记录消息的分区。]
  offset-field: [偏移量字段, 新增一个字段，记录消息的偏移量。]
  timestamp-field: [时间戳字段, 新增一个字段，记录消息的时间戳。]
kafka-output:
  .: [Kafka 输出, 把每行作为一条消息发送到 Kafka 主题。整个运行成功后事务才会提交。]
  connection: *kafka
  topic: [主题, 必须已经存在。]
  format: *message-format
  format/json: *message-json
  format/csv: *message-csv
  format/raw: *message-raw
  key-field: [消息键字段, 作为消息键的字段。键相同的消息按顺序进入同一个分区。]
  value-field: [消息内容字段, 格式为原始内容时要发送的字段。不设置时为键以外唯一的字段。NULL 发送为没有内容的消息。]
  paths: *nested-paths
  delimiter: *message-delimiter
hive-input:
  .: [Hive 输入, 直接读取 Hive、Iceberg、Hudi 表的文件，或在 HiveServer2 上执行查询。表的分区键排在字段最后。]
  connection: &hive [连接, "`samovar.yaml` 中的连接名，或 `jdbc:hive2://`、`thrift://` 地址。不设置时使用项目自己的数仓。"]
  table: [表, "格式为 `库名.表名`。"]
  partition: [分区, "只读取指定的分区，例如 `dt=${bizdate}`。留空则读取全部。"]
  sql: [SQL, "不指定表时，可填写一条由 HiveServer2 执行的查询，前面可以有 `set` 语句。视图和事务表也可以这样读取。"]
  cut-nanoseconds: *nanoseconds
rows:
  .: [常量数据, 手动输入或从电子表格粘贴的数据。]
  fields: [字段, 各字段及其类型。]
  rows: [数据, "每行的值按字段顺序排列，`null` 表示 NULL。"]
formula:
  .: [公式, 用 SQL 表达式计算字段。]
  fields: [字段, 各字段及其公式，按顺序计算，后面的公式可以引用前面的结果。与已有字段同名时会替换它。]
select:
  .: [选择字段, 保留、删除、重命名字段或转换类型。各项设置都使用输入时的字段名。]
  fields: [保留, 要保留的字段及其顺序。留空则全部保留。]
  drop: [删除, 要去掉的字段。]
  rename: [重命名, 字段及其新名称。]
  cast: [转换类型, 字段及其新类型，必要时附上日期或数字格式。转换会改变取值的行将成为错误行。]
  names: [按位置命名, 按先后顺序为保留的每个字段指定新名称。]
  drop-unnamed: [去掉未命名的字段, 去掉最后一个名称之后的字段。]
generate-rows:
  .: [生成记录, 生成从 1 开始编号的行。之后可以用公式添加常量或随机值。]
  count: [行数, 生成多少行。]
  field: [编号字段, 编号的字段名。]
sequence:
  .: [增加序列, 按行的顺序从 1 开始编号。]
  field: [编号字段, 编号的字段名。]
log-rows:
  .: [写日志, 把每一行写入运行日志，并原样传给下游。]
  limit: [行数上限, 最多写多少行。不设置时全部写入。]
placeholder:
  .: [未导入, 代表导入的任务中没有对应步骤的部分。替换它之前，管道不能运行。]
  original: [原名称, 它在原工具中的名称。]
  reason: [原因, 未能导入的原因。]
  settings: [原设置, 它在原工具中的设置，不含密码。]
sort:
  .: [排序, 对行排序。相等的行保持原有顺序，文本按 Unicode 码点比较。]
  by: [排序依据, "字段或公式，后面可加 `desc` 以及 `nulls first` 或 `nulls last`。NULL 视为最小值。"]
group:
  .: [分组汇总, 把每组行汇总为一行，输入无需事先排序。]
  by: [分组字段, 同一组的行在这些字段上取值相同。留空则所有行为一组。]
  fields: [汇总字段, "新字段及其汇总公式，例如 `sum(amount)`。留空则得到分组字段去重后的结果。"]
  keep-order: [保持顺序, 按各组首次出现的顺序输出。不启用时，每次运行的顺序可能不同。]
sql:
  .: [SQL 查询, 对输入执行一条 SELECT 查询。]
  sql: [SQL, "Spark SQL 语法。每个输入是一张以步骤名命名的表；`check.rest` 这样的端口对应表 `check_rest`。"]
  tables: [表别名, 按输入顺序为这些表另起名称。]
filter:
  .: [过滤, 保留满足条件的行。]
  condition: [条件, "结果为假或 NULL 的行从 `rest` 端口输出。"]
join:
  .: [连接, 按相等的键连接两个输入。输入无需排序，NULL 键不与任何行匹配。]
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
  .: [合并, 依次输出各个输入的全部行。]
  mapping: [字段对齐, 各输入的字段如何对应。字段会采用能容纳所有输入值的类型。]
  mapping/by-name: [按名称, 同名字段相互对应；缺少该字段的输入取 NULL。]
  mapping/by-position: [按位置, 按先后顺序对应，字段名取自第一个输入。]
hive-output:
  .: [Hive 输出, 写入集群或项目数仓中的 Hive 表、Iceberg 表、Hudi 表。整个运行成功后表才会改变。]
  connection: *hive
  table: [表, "格式为 `库名.表名`。"]
  create: [自动建表, 表不存在时创建它。]
  create/format: [存储格式, 表中文件的格式。]
  create/format/parquet: [Parquet, Parquet 文件。]
  create/format/orc: [ORC, ORC 文件。]
  create/format/text: [文本, 带分隔符的文本，即 Hive 的 TEXTFILE。]
  create/format/iceberg: [Iceberg, 由 Parquet 文件组成的 Iceberg 数据湖表。]
  create/format/hudi: [Hudi, 可按主键更新的 Hudi 数据湖表。]
  create/kind: [Hudi 表类型, 更新的存储方式。不设置时为 MOR。]
  create/kind/merge-on-read: [MOR（读时合并）, 更新写入日志文件，读取时合并。写入更快。]
  create/kind/copy-on-write: [COW（写时复制）, 更新时重写所在的文件。读取更快。]
  create/keys: [主键字段, 用于区分各行的字段，仅适用于 Hudi。更新数据时必须有主键。]
  create/ordering: [排序字段, 主键相同的两行中保留该字段较大的一行，仅适用于 Hudi。不设置时保留后写入的一行。]
  create/properties: [扩展属性, "Hudi 的其他表属性，例如 `hoodie.cleaner.commits.retained`，对每次写入都生效。"]
  create/compression: [压缩格式, 文件的压缩方式。不设置时使用 Snappy，文本则不压缩。]
  create/compression/snappy: &snappy [Snappy, 速度快，适用于所有格式。]
  create/compression/zstd: &zstd [Zstd, 体积小，速度快，适用于所有格式，但旧集群无法读取。]
  create/compression/gzip: &gzip [Gzip, 体积小，速度慢。适用于 Parquet、Iceberg、Hudi 和文本。]
  create/compression/zlib: &zlib [Zlib, 体积小，速度慢。适用于 ORC 和文本。]
  create/compression/bzip2: &bzip2 [Bzip2, 体积最小，速度最慢。适用于文本。]
  create/compression/lzo: &lzo [LZO, 适用于文本，与 lzop 的格式相同。集群需安装 LZO 编解码器。]
  create/compression/lzo_deflate: &lzo_deflate [lzo_deflate, 适用于文本，为不带文件头的 LZO 块。集群需安装 LZO 编解码器。]
  create/compression/hadoop-snappy: &hadoop-snappy [hadoop-snappy, 适用于文本，与 Snappy 相同。]
  create/compression/none: &none [不压缩, 不做压缩。]
  create/comment: [表注释, 表的注释。各列沿用来源表同名列的注释。]
  create/engine: [执行引擎, 建表语句使用哪种语法，以及由谁执行。]
  create/engine/hive: [Hive, 由 HiveServer2 执行。]
  create/engine/spark: [Spark, 由该连接的 Spark Thrift Server 执行。]
  create/ddl: [建表语句, 用于创建该表的语句。不设置时，在运行提交时按输入字段建表。]
  partition: [分区, "各分区键，例如 `dt=${bizdate}, city`。不写值的键是动态分区，取每行同名字段的值。"]
  load: [加载策略, 如何处理表中已有的数据。]
  load/append: [追加数据, 保留已有数据。]
  load/overwrite: [覆盖所有数据, 替换整表或静态分区的数据；动态分区只替换有新数据写入的分区。]
  load/overwrite-own: [仅覆盖集成任务写入的数据, 范围与覆盖相同，但只删除以表名开头的文件；通过 SQL 等方式写入的数据会保留。]
  load/update: [更新数据, 按主键更新，不存在时插入。仅适用于 Hudi。]
  index: [索引类型, 更新时在哪个范围内查找主键，仅适用于 Hudi。不设置时为 BLOOM。]
  index/bloom: &bloom [BLOOM, 主键在分区内唯一。]
  index/global-bloom: &global-bloom [GLOBAL_BLOOM, 主键在全表唯一；分区值变化时，该行移到新的分区。]
  index/hbase: &hbase-index [HBASE, 结果与 GLOBAL_BLOOM 相同，也由它实现，不会使用 HBase。]
  bulk-insert: [BulkInsert, 追加或覆盖时只写新文件，不填充已有的小文件，仅适用于 Hudi。不设置时开启，分批提交时除外。]
  mapping: [字段映射, 每一列由哪个字段填充：同名映射、同行映射或手动指定（未指定的列按同名映射）。写入会改变取值的行将成为错误行。]
  compression: [压缩格式, 本次写入的文件的压缩方式。不设置时以表的设置为准。]
  compression/snappy: *snappy
  compression/zstd: *zstd
  compression/gzip: *gzip
  compression/zlib: *zlib
  compression/bzip2: *bzip2
  compression/lzo: *lzo
  compression/lzo_deflate: *lzo_deflate
  compression/hadoop-snappy: *hadoop-snappy
  compression/none: *none
  text: [文本设置, 仅适用于文本表。]
  text/delimiter: [字段分隔符, '单个字符，`\t`、`\u0001` 表示对应的字符。不设置时以表为准，新表为 `\u0001`。']
  text/encoding: [文件编码, 不设置时以表为准，新表为 utf-8。含有该编码无法表示的字符的行将成为错误行。]
  text/null-text: [NULL 值替换, 与之相同的值写为 NULL，新表也以它作为 NULL 标记。不设置时，与表的 NULL 标记相同的值会成为错误行。]
  text/on-delimiter: [字段分隔符处理, 值中含有分隔符时如何处理。不设置时，该行成为错误行。]
  text/on-delimiter/keep: &keep-in-text [保留, 原样写入。Hive 读取时会出现列错位或多出行。]
  text/on-delimiter/remove: &remove-from-text [去除, 将其删去。]
  text/on-delimiter/replace: &replace-in-text [替换为, 换成指定的内容。]
  text/delimiter-replacement: [分隔符替换为, 用于替换值中分隔符的内容。]
  text/on-line-break: [行分隔符处理, 值中含有换行符时如何处理。不设置时，该行成为错误行。]
  text/on-line-break/keep: *keep-in-text
  text/on-line-break/remove: *remove-from-text
  text/on-line-break/replace: *replace-in-text
  text/line-break-replacement: [换行符替换为, 用于替换值中换行符的内容。]
  pre-sql: [准备语句, 读取第一行之前由 HiveServer2 执行的语句，可以在其中建表。这些语句不会回滚。]
  post-sql: [结束语句, 数据提交之后由 HiveServer2 执行的语句。]
  hadoop-parameters: [Hadoop 参数, "例如 `hive.exec.orc.default.buffer.size` 或 `dfs.replication`。不起作用的参数会给出警告。"]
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
  compression/none: *none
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
table-lookup:
  .: [数据库查询, 为每一行添加数据库表中匹配行的列。一次查询多个键，并缓存结果。]
  connection: &connection [连接, "`samovar.yaml` 中的连接名，或一个 URL。"]
  table: [表, "表或视图，写成 `表名` 或 `模式.表名`。"]
  keys: [查询键, 表中的列及与之相等的字段。由数据库进行比较，NULL 不与任何行匹配。]
  columns: [返回列, "要添加的列。不设置时为键以外的所有列；重名的列加上 `_2`。"]
  missing: [无匹配时, 如何处理没有匹配的行。]
  missing/keep: [保留, 继续输出，新增字段为 NULL。]
  missing/drop: [丢弃, 把该行过滤掉。]
  missing/bad-row: [作为错误行, 该行成为错误行。]
  where: [过滤条件, 对表中的行进行过滤，使用数据库自己的 SQL 语法。]
  order-by: [排序, "有多行匹配时按此顺序取第一行，例如 `updated desc`。不设置时，多行匹配会成为错误行。"]
  fields: &added [字段类型, 为部分新增字段另行指定类型。]
table-join:
  .: [数据库关联, 为每一行执行一次查询，并与查询结果的每一行关联。]
  connection: *connection
  sql: [SQL, "一条 SELECT 语句（数据库自己的语法），每个参数对应一个 `?`。重名的列加上 `_2`。"]
  arguments: &arguments [参数, "依次对应各个 `?` 的字段或公式。"]
  outer: [外连接, 保留查询结果为空的行，新增字段为 NULL。]
  fields: *added
table-output:
  .: [表输出, 写入数据库表。整个运行成功后才会提交事务。]
  connection: *connection
  table: [表, "写成 `表名` 或 `模式.表名`。"]
  mode: [写入方式, 每一行对表执行的操作。被数据库拒绝的行将成为错误行。]
  mode/insert: [插入, 新增一行。]
  mode/upsert: [插入或更新, 更新键相同的行；没有则新增。]
  mode/update: [更新, 更新键相同的行；没有则成为错误行。]
  mode/delete: [删除, 删除键相同的行；没有则计为已过滤。]
  mode/replace-all: [全量替换, 先删除表中的所有行，再新增。]
  keys: [键, 更新或删除时用于定位行的列。不设置时使用主键。新建的表以它们作为主键。]
  mapping: [字段映射, 每一列由哪个字段填充：同名映射、同行映射或手动指定（未指定的列按同名映射）。没有对应字段的列保持原值或取默认值。]
  create: [自动建表, 表不存在时创建。]
  create/ddl: [建表语句, 用于建表的语句。不设置时按输入字段生成。]
  pre-sql: [前置 SQL, 写入第一行之前执行的语句，与写入在同一事务中。]
  post-sql: [后置 SQL, 写入最后一行之后执行的语句，与写入在同一事务中。]
execute-sql:
  .: [执行 SQL, 在本次运行的事务中执行 SQL：每个输入行执行一次；没有输入时在写入任何行之前执行一次。预览时不会执行。]
  connection: *connection
  sql: [SQL, "使用数据库自己的语法。有输入时只能是一条语句，每个参数对应一个 `?`。"]
  arguments: *arguments
controls:
  .: [运行控制, 管道的运行方式。]
  speed: [速度, 读写的并发数与速率。]
  speed/channels: [并发数, 未单独设置时，同时作为读取和写入的并发数。]
  speed/readers: [读取并发数, 同时读取一张表的连接数。不设置时，大表每个 CPU 核心一个连接，最多 4 个。]
  speed/writers: [写入并发数, 同时写入一张表的连接数，默认为 1。各连接依次分别提交。]
  speed/rebalance: [均匀分配, 把插入的行平均分给各个写入连接。不启用时按主键分配。]
  speed/rows-per-second: [每秒行数上限, 所有输入合计每秒最多读取的行数。]
  speed/bytes-per-second: [每秒字节数上限, 所有输入合计每秒最多读取的字节数。]
  error-limit: [错误上限, "允许跳过多少个未经 `errors` 端口输出的错误行。不设置时，出现第一个即失败。"]
  error-limit/rows: [行数, 错误行超过此数量时立即失败。]
  error-limit/percent: [百分比, 占已读取行数的比例（0 到 100），在每次提交前判断。]
  dirty: [脏数据, "保存未经 `errors` 端口输出的错误行及其原因，修正后可以重放。"]
  dirty/folder: [文件夹, 保存位置，其中每个管道各有一个子文件夹。可以位于 HDFS 或 S3。]
  dirty/hadoop: [Hadoop 配置, 访问该文件夹的方式。不设置时使用项目中指向该存储的连接。]
  dirty/hadoop/user: [用户, 以该用户的身份访问。不设置时依次使用 HADOOP_USER_NAME、Kerberos 主体和系统用户。]
  dirty/hadoop/config: [配置目录, 存放 core-site.xml 和 hdfs-site.xml 的文件夹。不设置时使用 HADOOP_CONF_DIR。]
  dirty/hadoop/principal: [Kerberos 主体, "用于登录的主体。不设置时使用 `kinit` 获取的票据。"]
  dirty/hadoop/keytab: [Keytab 文件, 该主体的 keytab 文件。]
  dirty/hadoop/secret-key-env: [密钥环境变量, 保存 S3 私有访问密钥的环境变量。不设置时使用 AWS_SECRET_ACCESS_KEY。]
  dirty/hadoop/properties: [配置项, "覆盖配置文件中的同名项，例如 `dfs.nameservices` 或 `fs.s3a.endpoint`。"]
  restore: [断点续传, 把耗时较长的表复制分段提交，崩溃后可以继续。]
  restore/column: [续传列, 按此列分段，应当建有索引。不设置时使用增量列或主键的第一列。]
  restore/rows: [每段行数, 每一段的大致行数。取值相同的行总在同一段中。]
  restore/stream: [流式, 读完后继续轮询新数据，直到被停止。]
  restore/poll-seconds: [轮询间隔（秒）, 流式任务读完后等待多久再查询。]
  log: [日志, 为每次运行写一个日志文件。]
  log/level: [级别, 写入日志的最低级别。]
  log/level/debug: [调试, 另外记录每个错误行。]
  log/level/info: [信息, 另外记录开始、每次提交、行数核对和结束。]
  log/level/warn: [警告, 记录警告和错误。]
  log/level/error: [错误, 只记录导致运行失败的问题。]
  log/folder: [文件夹, 日志文件的保存位置。]
  log/pattern: [格式, "每行的格式，与 log4j 相同：`%d{格式}` 时间，`%p` 级别，`%c` 步骤，`%t` 管道，`%m` 消息，`%n` 换行。"]
  metrics: [指标, 把每次运行的行数及起止位置发送到 Prometheus 或数据库表。]
  metrics/pushgateway: [Pushgateway, Prometheus Pushgateway 的地址。]
  metrics/connection: [连接, 把每个指标写成一行的数据库。]
  metrics/table: [表, "该数据库中的表，不存在时自动创建。须有文本列 `metric_name` 和 `metric_value`。"]
  metrics/job: [作业名, 指标归属的名称。不设置时使用管道名。]
script:
  .: [脚本, 对每一行执行 JavaScript。字段即变量，变量的值在各行之间保留。]
  code: [代码, "`skipRow()` 跳过当前行，`putRow({ ... })` 额外输出一行。抛出异常的行将成为错误行。"]
  fields: [输出字段, 要输出为字段的变量及其类型。与输入字段同名时会替换它。]
  start: [开始脚本, 在第一行之前执行一次。]
  end: [结束脚本, 在最后一行之后执行一次。]
  time-limit-seconds: [时间上限（秒）, 脚本处理一行最多可用的时间。]
time-spans:
  .: [时间段, "把一段时间切分为若干时间段，每段输出一行，包含 `start` 和不含在内的 `end`。"]
  start: &start [开始, "第一段的开始时间，写成 `2024-01-01`、`20240101` 或 `2024-01-01 08:00:00`。"]
  end: &end [结束, 最后一段的结束时间，该时刻不属于任何一段。]
  step: &length [步长, "每段的长度，例如 `6 hours`、`1 day`、`1 week`、`3 months` 或 `1 year`。"]
result-input:
  .: [从结果获取记录, 输出工作流中前面的动作传来的结果行。在工作流之外没有任何行。]
  fields: [字段, 要获取的字段及其类型。]
result-output:
  .: [复制记录到结果, 把输入行作为结果行传给工作流中后续的动作。]
get-variables:
  .: [获取变量, 把变量和参数输出为字段：添加到每个输入行，没有输入时输出一行。]
  fields: [变量, 各变量及对应字段的类型。]
set-variables:
  .: [设置变量, 根据唯一的一行输入，为工作流中后续的动作设置变量。本管道的步骤看不到这些变量。]
  variables: [变量, 各变量及提供其取值的字段或公式。不设置时每个字段设置同名变量。NULL 视为空文本。]
mask:
  .: [脱敏, 隐藏个人信息。脱敏后的字段变为文本，NULL 保持不变。]
  fields: [字段, 要脱敏的字段及其内容的种类。]
  fields/phone: [手机号, "形如 `138****5678`。"]
  fields/id-number: [身份证号, "形如 `110101********1234`。"]
  fields/name: [姓名, "形如 `张**`。"]
  fields/email: [电子邮箱, "形如 `z***@example.com`。"]
  fields/hash: [带密钥的哈希, 十六进制的 HMAC-SHA-256。相同的值结果相同，因此各表仍可关联。]
  key-env: [密钥环境变量, 使用哈希时，保存密钥的环境变量。]
hbase-input:
  .: [HBase 输入, 按行键顺序读取 HBase 表中最新的单元格。]
  connection: &hbase [连接, "`samovar.yaml` 中的连接名，或 `hbase://zookeeper:2181` 这样的 URL。"]
  table: [表, "写成 `表名` 或 `命名空间:表名`。"]
  family: [列族, 只读取这个列族。]
  fields: [字段, "要读取的列及其类型，写成 `列族:列名`；只有一个列族时可只写列名。不设置时每一列都是一个文本字段。"]
  as-bytes: [按字节存储的字段, "单元格中不是文本，而是 Java `Bytes.toBytes` 形式的数字或布尔值的字段。"]
  key-field: [行键字段, 行键的字段名。除非在“字段”中指定类型，否则按文本读取。]
  start: [起始行键, 从这个行键开始读取。]
  stop: [结束行键, 读到这个行键之前为止。]
hbase-statistics:
  .: [HBase 统计, "每张 HBase 表输出一行：列族、行数、Region 数、存储文件数，以及存储文件和 MemStore 的大小（MB）。已禁用的表没有统计值。"]
  connection: *hbase
  tables: &hbase-tables [表, 不设置时统计所有表。]
  skip-rows: &skip-rows [不统计行数, 行数留空。HBase 不保存行数，统计它需要扫描整张表。]
hbase-output:
  .: [HBase 输出, 整个运行成功后写入 HBase 表。行键相同的行在所写的各列上被覆盖。]
  connection: *hbase
  table: [表, "写成 `表名` 或 `命名空间:表名`。表必须已存在。"]
  row-key: &row-key [行键, 字段或公式。除二进制值外都按文本写入。]
  family: &family [列族, 未写明列族的列所在的列族。不设置时为表中唯一的列族。]
  columns: &hbase-columns [列映射, "每一列（`列族:列名` 或 `列名`）及其字段。不设置时，行键以外的每个字段都写入同名的列。"]
  as-bytes: &as-bytes [按字节存储的列, "数字或布尔值按 Java `Bytes.toBytes` 的形式写入、而不是写成文本的列。"]
  nulls: [NULL 的处理, 值为 NULL 时如何处理已有的单元格。]
  nulls/delete: [删除, 删除已有的单元格。]
  nulls/keep: [保留, 已有的单元格保持不变。]
  method: [写入方式, 单元格如何进入 HBase。]
  method/put: [Put, 普通写入，协处理器和复制都能看到。]
  method/bulk: [批量加载, 经连接的暂存目录以 HFile 加载。数据量大时快得多。]
converter-input:
  .: [GeoMesa 转换器, "按 GeoMesa 转换配置，把分隔文本或 JSON 读为要素。第一个字段是 `feature_id`，几何对象为 WKB。"]
  path: [文件, "单个文件，或 `in/*.csv` 这样的通配符。`.gz` 等压缩文件自动解压。"]
  name-filter: *name-filter
  converter: [转换配置, 转换器的 HOCON 文件。文件中若还定义了要素类型，字段以它为准。]
  converter-name: [转换器名称, 文件中有多个转换器时使用哪一个。]
spatial-input:
  .: [时空表输入, 读取时空表中符合 CQL 条件的要素。几何对象为 WKB。]
  connection: &postgis [连接, "PostGIS 数据库：`samovar.yaml` 中的连接名或 URL。不设置时为项目自己的数仓。"]
  table: [表, "在 PostGIS 中写成 `表名` 或 `模式.表名`。"]
  cql: &cql [CQL 查询语句, "例如 `BBOX(geom, 116, 39, 117, 41) AND level = 'city'`。不设置时为全部要素。"]
spatial-output:
  .: [时空表输出, 把要素写入时空表，表不存在时自动创建。ID 相同的要素被替换。整个运行成功后表才会改变。]
  connection: *postgis
  table: [表, "在 PostGIS 中写成 `表名` 或 `模式.表名`。字段写入同名的列。"]
  id-field: &id-field [ID 字段, "用于区分要素的字段。不设置时为 `feature_id`。"]
  geometries: [几何字段, 新建表时，保存 WKB 或 WKT 的字段及其类型。不设置时，每个二进制字段都是任意类型的几何对象。]
  geometries/Geometry: &Geometry [Geometry, 任意类型。]
  geometries/Point: &Point [Point, 点。]
  geometries/LineString: &LineString [LineString, 线。]
  geometries/Polygon: &Polygon [Polygon, 面。]
  geometries/MultiPoint: &MultiPoint [MultiPoint, 多点；单个点会转为只含一个点的多点。]
  geometries/MultiLineString: &MultiLineString [MultiLineString, 多线，规则同上。]
  geometries/MultiPolygon: &MultiPolygon [MultiPolygon, 多面，规则同上。]
  geometries/GeometryCollection: &GeometryCollection [GeometryCollection, 任意几何对象的集合。]
spatial-export:
  .: [时空数据导出, 把要素导出为一个文件。整个运行成功后，目录中原有的全部内容才会被替换。]
  path: [导出目录, 本机或 HDFS 上的目录。]
  file-name: [文件名称, 不含后缀的文件名。]
  format: &export-format [文件格式, 导出文件的格式。]
  format/csv: &export-csv [CSV, 几何对象为 WKT，表头是 GeoMesa 的名称和类型。]
  format/tsv: &export-tsv [TSV, 同上，以制表符分隔。]
  format/gml: &export-gml [GML, GML 3 格式。]
  format/json: &export-json [JSON, GeoJSON 要素集合。]
  format/avro: &export-avro [Avro, GeoMesa 的记录格式，几何对象为 WKB。]
  format/leaflet: &export-leaflet [Leaflet, 带地图的网页，脚本和底图来自互联网。]
  format/orc: &export-orc [ORC, 几何对象拆为 x、y 两列；类型不固定时为 WKB。]
  format/parquet: &export-parquet [Parquet, GeoParquet 格式。]
  format/arrow: &export-arrow [Arrow, Arrow IPC 流，几何对象为 GeoArrow 的 WKB。]
  attributes: [属性列, "要导出的字段及其顺序，其中 `id` 表示要素 ID。不设置时导出 ID 和其余全部字段。"]
  sort-by: &sort-by [排序字段, 要素按该字段排序，NULL 视为最小值。]
  descending: &descending [逆序, 从大到小排序。]
  no-header: &no-header [不写文件头, CSV 和 TSV 不写表头。]
  id-field: *id-field
  geometries: [几何字段, 保存 WKB 或 WKT 的字段及其类型，第一个是默认几何字段。不设置时，每个二进制字段都是任意类型的几何对象。]
  geometries/Geometry: *Geometry
  geometries/Point: *Point
  geometries/LineString: *LineString
  geometries/Polygon: *Polygon
  geometries/MultiPoint: *MultiPoint
  geometries/MultiLineString: *MultiLineString
  geometries/MultiPolygon: *MultiPolygon
  geometries/GeometryCollection: *GeometryCollection
action:
  when: [执行条件, 有多条连线进入时何时执行。所有上游都结束后只执行一次。]
  when/all: [全部到达, 所有实际经过的分支都已到达。]
  when/any: [任一到达, 任意一个分支已到达。]
  retry: [重试, 失败后再次尝试。]
  retry/times: [次数, 最多再尝试几次。]
  retry/wait-seconds: [等待（秒）, 第一次重试前的等待时间。]
  retry/factor: [倍数, 每次等待时间是上一次的多少倍，最长一小时。]
  timeout-seconds: [超时（秒）, 每次尝试最多可用的时间，超时即停止并失败。]
actions:
  pipeline:
    .: [运行管道, 运行一个管道。它的结果行和变量会传给后续动作。]
    run: &document [文档, 文档的路径。]
    parameters: &given [参数, 传给它的参数值。本工作流的参数和变量只要被它用到，也会一并传入。]
  workflow:
    .: [运行工作流, 运行另一个工作流。它最后的结果行和所设置的变量会传给后续动作。]
    run: *document
    parameters: *given
  loop:
    .: [循环, 反复运行一个文档，每次使用不同的取值。凭借台账，继续运行时既不重复也不遗漏。]
    each: [遍历, "要遍历的对象，任选其一。每次迭代的序号（从 1 开始）为 `${index}`。"]
    each/time-span: [时间段, "各时间段，取值为 `${start}` 和不含在内的 `${end}`。"]
    each/time-span/start: *start
    each/time-span/end: *end
    each/time-span/step: *length
    each/result-row: [结果行, 上一个动作的结果行，每个字段是一个变量。]
    each/file: [文件, "按顺序遍历与此通配符匹配的文件，取值为 `${file}` 和 `${file_name}`。"]
    each/table: [表, "数据库中与通配符匹配的表，取值为 `${table}`。"]
    each/table/connection: *connection
    each/table/pattern: [通配符, "例如 `orders_*` 或 `sales.*`，不区分大小写。"]
    each/while: [条件, 关于变量的条件，在每次迭代之前判断。]
    run: [文档, 每次迭代运行的管道或工作流。]
    parameters: [参数, 传给它的参数值，可以引用本次迭代的取值。这些取值只要被它用到，也会原样传入。]
    parallel: [并行数, 同时运行的迭代数。为 1 时，每次迭代都能看到之前的迭代设置的变量。]
    on-failure: [失败时, 某次迭代失败后如何处理。无论哪种方式，循环最终都会失败。]
    on-failure/stop: [停止, 不再开始新的迭代。]
    on-failure/continue: [继续, 继续运行其他迭代。]
  script:
    .: [脚本, 执行 JavaScript。最后一个值为假时，工作流沿失败连线继续。]
    code: [代码, "与 Kettle 一样，可以使用 `previous_result.getRows()`、`parent_job.getVariable` 和 `setVariable`。"]
    time-limit-seconds: [时间上限（秒）, 脚本最多可用的时间。]
  set-variables:
    .: [设置变量, 为后续动作设置变量。]
    variables: [变量, "各变量及其取值，例如 `month: ${bizdate - 1 month:yyyyMM}`。"]
  wait:
    .: [等待, 等待一段时间。]
    seconds: [秒数, 等待多久。]
  wait-for-file:
    .: [等待文件, 等到文件出现且不再变化。可设置超时以放弃等待。]
    path: &pattern [路径, "路径，或 `in/*.csv` 这样的通配符。"]
    poll-seconds: [检查间隔（秒）, 两次检查之间的等待时间。连续两次结果相同即视为不再变化。]
  success:
    .: [成功, 把通向此处的失败标记为已处理，使其不导致工作流失败。]
  abort:
    .: [中止, 停止所有分支，并使工作流失败。]
    message: [原因, 中止的原因。]
  condition:
    .: [条件, 公式为真时沿成功连线继续，否则沿失败连线继续。]
    condition: [条件, "例如 `${i} <= ${size}` 或 `'${mode}' = 'full'`。NULL 视为假。"]
  table-exists:
    .: [表是否存在, 数据库中有该表或视图时为真。]
    connection: *connection
    table: [表, "写成 `表名` 或 `模式.表名`。"]
  table-condition:
    .: [表条件, 查询结果中有满足条件的行时为真。]
    connection: *connection
    sql: [SQL, "一条 SELECT 语句（数据库自己的语法），例如 `select count(*) as n from orders`。"]
    condition: [条件, "关于查询各列的公式，例如 `n > 1000`。不设置时，有任意一行即为真。"]
  file-exists:
    .: [文件是否存在, 文件或文件夹存在时为真。]
    path: *pattern
  sql:
    .: [SQL, 在数据库或 HiveServer2 中执行语句。]
    connection: *connection
    sql: [SQL, 使用数据库自己的语法，多条语句用分号分隔。]
    file: [脚本文件, "也可以改为指定一个 UTF-8 编码的脚本文件，例如 `.hql` 文件。其中的参数同样会被替换。"]
    autocommit: [自动提交, "在事务之外执行（例如 `vacuum` 需要如此；Hive 总是如此）。失败时，之前的语句不会回滚。PostgreSQL 仍会把多条语句当作一个事务，因此 `vacuum` 需单独使用一个动作。"]
  files:
    .: [文件操作, 复制、移动、删除或创建文件。]
    operation: [操作, 要执行的操作。]
    operation/copy: [复制, 复制文件。副本写完后才会出现。]
    operation/move: [移动, 移动或重命名文件。]
    operation/delete: [删除, 删除文件。没有文件不算失败。]
    operation/make-folder: [创建文件夹, 创建文件夹及其上级文件夹。]
    operation/write: [写入, 写出一个文本文件。]
    path: [路径, "路径；复制、移动、删除时也可以是 `in/*.csv` 这样的通配符。参数的取值不会被当作通配符。"]
    to: [目标, "复制或移动的目标：文件；如果它是文件夹或以 `/` 结尾，则放入其中。"]
    text: [内容, 要写入的文本。]
    overwrite: [覆盖, 替换已存在的文件。]
    folders: [包含文件夹, 连同文件夹及其中的全部内容一起移动或删除。]
  shell:
    .: [Shell, 用系统的 shell 执行命令。退出状态不为 0 即失败。]
    command: [命令, "参数的取值无论内容如何都只是一个词，除非写成 `${名称:raw}`。shell 自己的变量写成 `$NAME`。"]
    folder: [工作目录, 执行命令的文件夹，默认为项目文件夹。]
    output: [输出变量, 用于保存命令输出的变量。不设置时输出写入日志。]
  http:
    .: [HTTP 请求, 发送一个请求。响应状态不是 2xx 即失败。]
    url: [地址, "主机名之后的参数取值会进行 URL 编码，除非写成 `${名称:raw}`。"]
    method: [方法, 不设置时为 GET，有请求体时为 POST。]
    headers: [请求头, 各请求头及其取值。]
    authorization-env: [认证环境变量, "保存完整 `Authorization` 请求头的环境变量。"]
    json: [JSON 请求体, 以 JSON 发送的请求体。其中的参数始终是文本。]
    body: [文本请求体, 或原样发送的请求体。]
    output: [输出变量, 用于保存响应的变量。]
    file: [输出文件, 或用于保存响应的文件。]
  mail:
    .: [发送邮件, 发送纯文本邮件。]
    server: [服务器, "写成 `smtps://主机:465`，或 `smtp://主机:587`（尽可能升级为 TLS）。密码只会通过 TLS 发送，或发给本机。"]
    user: [用户名, 服务器要求登录时使用的用户名。]
    password-env: [密码环境变量, 保存密码的环境变量。]
    from: [发件人, 发件人的地址。]
    to: [收件人, 收件人的地址。]
    cc: [抄送, 抄送的地址。]
    subject: [主题, 邮件的主题。]
    body: [正文, "邮件的正文。失败之后可用 `${error}` 说明原因。"]
    attachments: [附件, 要附带的文件的路径或通配符。]
  log:
    .: [写日志, 在运行日志中写一条消息。]
    message: [消息, 消息的文本。]
    warning: [作为警告, 把它标记为警告。]
  HudiIngestionOfflineJob:
    .: [文件写入 Hudi, 把 JSON、CSV、Parquet 或 ORC 文件写入 Hudi 表，并同步到 Hive。]
    tableName: [Hudi 表名, "写成 `数据源.表名` 或 `数据源.库名.表名`；`warehouse` 表示项目自己的数仓。表不存在时，按 Hudi 参数中的主键创建。"]
    srcDataDir: [源数据路径, "一个文件，或只含一种格式文件的目录。目标表在集群上时，以 `/` 开头的路径指该集群的文件系统。"]
    opType: &op-type [写操作类型, 数据如何写入。]
    opType/UPSERT: &upsert [UPSERT, 主键已存在的行被更新，其余的插入。]
    opType/INSERT: &insert [INSERT, 只插入，优先填充小文件。]
    opType/BULK_INSERT: &bulk [BULK_INSERT, 只插入，全部写成新文件，速度最快。]
    hudiConfig: &hudi-config [Hudi 参数, "写成 `键=值;键=值`。不起作用的参数会给出警告。"]
  HudiIngestOnlineJob:
    .: [Kafka 写入 Hudi, 把 Kafka 主题中的 JSON 持续写入 Hudi 表，直到被停止。每条消息恰好写入一次。]
    kafkaSrc: [Kafka 主题, "写成 `数据源.主题名`。"]
    hiveSrc: [Hudi 表名, "写成 `数据源.表名` 或 `数据源.库名.表名`；`warehouse` 表示项目自己的数仓。只读取与表的列同名的键。"]
    opType: *op-type
    opType/UPSERT: *upsert
    opType/INSERT: *insert
    opType/BULK_INSERT: *bulk
    indexType: [索引类型, 更新时在哪个范围内查找主键。]
    indexType/BLOOM: *bloom
    indexType/GLOBAL_BLOOM: *global-bloom
    indexType/HBASE: *hbase-index
    offsetConf: [起始位置, 表中还没有偏移量时从哪里开始。]
    offsetConf/earliest: [earliest, 从最早的消息开始。]
    offsetConf/latest: [latest, 从最新的消息之后开始。]
    groupId: [消费者组, 每次提交后把偏移量告知该组。]
    minSyncSec: [最小同步间隔（秒）, 追上进度后，两次提交之间至少间隔的时间。]
    hudiConfig: *hudi-config
    sparkOpts: [资源配置, "写成 `--driver-memory=1g;--executor-cores=1;--num-executors=2`。内存与核数各自的总和就是本任务的上限。"]
    isDebug: [Debug 模式, 在日志中记录所运行的管道。]
  HBaseBulkLoad:
    .: [HBase 批量加载, 把文件或之前动作的输出以 HFile 的形式加载到 HBase 表。行键相同的行被覆盖。]
    tableName: [表名, "写成 `数据源.表名` 或 `数据源.命名空间:表名`。"]
    upstream: [关联输出作业, 之前的某个动作，加载它的管道所输出的文件。此项和“路径”都不设置时加载结果行。]
    path: [路径, "本机或 HDFS 上的文件或目录。花括号中的 `{yyyyMMdd}` 等格式会替换为生产日期。"]
    productionDate: [生产日期, "形如 `2022.03.03 16:00:00`，不设置时为 `${bizdate}`。它不会用作单元格的时间戳。"]
    fileFilter: [文件过滤正则, 正则表达式，可以像路径一样使用日期格式。只加载文件名中有匹配的文件。]
    format: [文件格式, 不设置时根据文件的后缀或开头的字节判断。]
    format/csv: [CSV, 带分隔符的文本。]
    format/json: [JSON, 每行数据是一个对象。]
    format/parquet: [Parquet, 自带类型。]
    format/orc: [ORC, 自带类型。]
    delimiter: [分隔符, 'CSV 的分隔符，例如 `\t`。不设置时自动识别。']
    encoding: [编码, CSV 和 JSON 不是 UTF-8 时填写。]
    header: [包含表头, "CSV 的第一行是否为字段名。没有表头时字段名为 `column1`、`column2` 等。"]
    rowKey: *row-key
    family: *family
    columns: *hbase-columns
    asBytes: *as-bytes
  HBaseStatistic:
    .: [HBase 统计, 每张 HBase 表传出一个结果行：列族、行数、Region 数、存储文件数，以及存储文件和 MemStore 的大小（MB）。]
    connection: *hbase
    tables: *hbase-tables
    skipRows: *skip-rows
  STDB_EXPORT_DATALOAD:
    .: [时空数据导入导出, 把文件导入时空表，或导出符合条件的要素。]
    loadtype: [任务类型, 导入还是导出。]
    loadtype/import: [导入, 从文件导入表中。ID 相同的要素被替换。]
    loadtype/export: [导出, 从表导出为文件。]
    table: [表名, "写成 `数据源.表名`（PostGIS）；`warehouse` 表示项目自己的数仓。导入时表不存在则自动创建。"]
    converter: [转换配置, "本机或 HDFS 上的 GeoMesa 转换配置文件。除非其中写明 `raise-errors`，错误记录会被保存并跳过。"]
    files: [文件, "文件、目录，或 `in/*.csv` 这样的通配符。"]
    cql: *cql
    attributes: [属性列, "用逗号分隔，其中 `id` 表示要素 ID。不设置时导出 ID 和其余全部属性。"]
    oformat: *export-format
    oformat/csv: *export-csv
    oformat/tsv: *export-tsv
    oformat/gml: *export-gml
    oformat/json: *export-json
    oformat/avro: *export-avro
    oformat/leaflet: *export-leaflet
    oformat/orc: *export-orc
    oformat/parquet: *export-parquet
    oformat/arrow: *export-arrow
    output: [导出路径, 本机或 HDFS 上的目录。导出完成后，其中原有的全部内容会被替换。]
    sortby: *sort-by
    desc: *descending
    noheader: *no-header
    filename: [文件名称, "不含后缀的文件名。不设置时为本作业的 `name`。"]
  Column_Max_Value_Calc:
    .: [增量字段最大值, 把某列当前的最大值记入文件，并设为下一次增量读取的起始水位线。表为空时两者都保持不变。]
    filePath: [记录文件, 本机或 HDFS 上的 JSON 文件。填写目录时，文件以表名和列名命名。]
    tableName: [目标表名, "增量任务写入的表，写成 `数据源.表名`；`warehouse` 表示项目自己的数仓。"]
    columnName: [增量列名, 取值只增不减的列。]
    pipeline: [管道, 要设置水位线的管道。不设置时，为本工作流中按同名列增量写入该表的管道。]
  SQL_AGGREGATE_QUERY:
    .: [聚合统计分析, 在数据库内按时间窗口聚合，并在同一个事务中把结果写入其他表。]
    database-type: [数据源类型, 连接必须是哪种数据库。不设置时可以是其中任意一种。]
    database-type/MYSQL: [MySQL, 也包括 MariaDB。]
    database-type/VERTICA: [Vertica, 通过 ODBC 连接。未经实测。]
    database-type/POSTGRESQL: [PostgreSQL, 需要 13 或更高版本。]
    database-type/SQLITE: [SQLite, 单个文件的数据库。]
    connection: [数据源名称, "`samovar.yaml` 中的连接名或 URL。"]
    cron: [调度周期, 向前推算多个周期所依据的 cron。不设置时使用运行此工作流的调度。]
    items: [统计任务, 依次执行的各项聚合统计。]
    items/source-schema: [源 schema, 不设置时使用连接默认的。]
    items/source-table: [源表, 被统计的表。]
    items/target-schema: [目标 schema, 不设置时使用连接默认的。]
    items/target-table: [目标表, 保存统计结果的表。]
    items/window: [统计维度, 统计哪段时间的数据。]
    items/window/last-day: [近一日, 运行日之前的一天。]
    items/window/last-3-days: [近三日, 之前的三天。]
    items/window/last-5-days: [近一候, 之前的五天。]
    items/window/last-10-days: [近一旬, 之前的十天。]
    items/window/last-month: [近一月, 从上个月的同一天起。]
    items/window/last-year: [近一年, 从去年的同一天起。]
    items/window/whole-table: [全表, 所有行。]
    items/window/calendar-month: [自然月, 运行时所在的月份。]
    items/window/calendar-year: [自然年, 运行时所在的年份。]
    items/time-field: [时间字段, 源表中用于限定时间范围的日期或时间列。]
    items/group-fields: [分组字段, 源表中用于分组的列。不设置时所有行为一组。]
    items/periods: [周期数, 1 到 5：统计 cron 最近的几个触发日，或最近的几个自然月、自然年。]
    items/backfill: [补录数据, 改为统计一段时间内的各个周期。]
    items/backfill/cron: [补录周期, 它在补录时间内的每个触发日都是一个窗口的终点。自然月和自然年不需要。]
    items/backfill/from: [补录起始时间, "形如 `2022-01-01 00:00:00`。"]
    items/backfill/to: [补录结束时间, 格式同上。]
    items/write: [写入方式, 统计结果如何写入。]
    items/write/insert: [插入, 直接插入。]
    items/write/update: [更新, 更新分组字段、统计维度和统计时段都相同的行，其余的插入。]
    items/write/overwrite: [覆盖, 清空目标表后写入。]
    items/columns: [字段映射, 目标表各列的数据来源。未列出的列不做处理。]
    items/columns/column: [目标列, 目标表中的列。]
    items/columns/source: [数据来源, 该列的值从哪里来。]
    items/columns/source/none: [NONE, 不做处理，例如自增 ID。]
    items/columns/source/max: [最大值, 源字段的最大值。]
    items/columns/source/min: [最小值, 源字段的最小值。]
    items/columns/source/average: [均值, 源字段的平均值。]
    items/columns/source/sum: [求和, 源字段的总和。]
    items/columns/source/count: [数量, 源字段非空值的个数；不选字段时为行数。]
    items/columns/source/now: [NOW(), 当前时间。]
    items/columns/source/uuid: [UUID(), 新的 UUID，更新时保持不变。]
    items/columns/source/period-start: [统计时段, 统计时间范围的起始时间。全表时为 NULL。]
    items/columns/source/window-name: [统计维度, "统计维度的名称，例如 `近一日`。"]
    items/columns/source/group-field: [分组字段, 某个分组字段的值。]
    items/columns/source/copy: [值拷贝, 源字段的值，该字段也参与分组。]
    items/columns/field: [源字段, 聚合、分组字段或值拷贝所用的源表列。]
    items/columns/extreme-time: [极值时间字段, 用于最大值和最小值：目标表中的另一列，保存最早取得该极值的那一行的时间。]
