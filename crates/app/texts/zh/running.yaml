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
  dirty: [脏数据, "保存未经 `errors` 端口输出的错误行及其原因，修正后可以重放。运行能否继续取决于错误上限。"]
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
  spark: [Spark, 在 Spark 上运行时适用的设置。]
  spark/connection: [连接, 配置了 Spark 地址的 Hive 连接。不设置时使用项目中唯一的一个。]
  spark/settings: [Spark 参数, "用于本次运行会话的 Spark 配置项，例如 `spark.sql.shuffle.partitions`。"]
  spark/staging: [暂存文件夹, 集群上暂存本机数据的文件夹。不设置时使用该连接所在数据库的文件夹。]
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
    own-defaults: &own-defaults [默认值优先, 它的参数的默认值优先于本工作流的同名变量。]
    clear-rows: &clear-rows [清除结果行, 丢弃之前各动作的结果行。]
  workflow:
    .: [运行工作流, 运行另一个工作流。它最后的结果行和所设置的变量会传给后续动作。]
    run: *document
    parameters: *given
    own-defaults: *own-defaults
    clear-rows: *clear-rows
  placeholder:
    .: [未导入, 代表导入的任务中没有对应动作的部分。替换它之前，工作流不能运行。]
    original: [原名称, 它在原工具中的名称。]
    reason: [原因, 未能导入的原因。]
    settings: [原设置, 它在原工具中的设置，不含密码。]
  loop:
    own-defaults: *own-defaults
    .: [循环, 反复运行一个文档，每次使用不同的取值。凭借台账，继续运行时既不重复也不遗漏。]
    each: [遍历, "要遍历的对象，任选其一。每次迭代的序号（从 1 开始）为 `${index}`。"]
    each/time-span: [时间段, "各时间段，取值为 `${start}` 和不含在内的 `${end}`。"]
    each/time-span/start: *start
    each/time-span/end: *end
    each/time-span/step: *length
    each/result-row: [结果行, 上一个动作的结果行，每个字段是一个变量。]
    each/file: [文件, "按顺序遍历与此通配符匹配的文件，取值为 `${file}` 和 `${file_name}`。"]
    each/table: [表, "数据库中与通配符匹配的表，取值为 `${table}`（通配符带库名时它也带库名）和不带库名的 `${table_name}`。"]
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
    operation/touch: [创建文件, 文件不存在时创建它。]
    path: [路径, "路径；复制、移动、删除时也可以是 `in/*.csv` 这样的通配符。参数的取值不会被当作通配符。"]
    to: [目标, "复制或移动的目标：文件；如果它是文件夹或以 `/` 结尾，则放入其中。"]
    text: [内容, 新文件的内容。]
    skip-existing: [跳过已有文件, 复制或移动时，跳过目标已存在的文件。]
    strict: [严格, 要创建的文件夹已存在，或没有可删除的文件时，算作失败。]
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
script:
  .: [脚本, 对每一行执行 JavaScript。字段即变量，变量的值在各行之间保留。]
  code: [代码, "`skipRow()` 跳过当前行，`putRow({ ... })` 额外输出一行。抛出异常的行将成为错误行。"]
  fields: [输出字段, 要输出为字段的变量及其类型。与输入字段同名时会替换它。]
  added: [新增字段, "这些字段不会替换输入字段。名称已被占用时加上编号，例如 `name_1`。"]
  variables: [对应变量, 变量名与字段名不同时，写明该字段对应的变量。]
  lenient: [宽松取值, 写入整数字段时舍去小数部分；写入时间字段的数字按毫秒计。]
  field-objects: [字段作为对象, 每个字段都是一个对象，带有 `getString()` 等方法，`setValue(x)` 会改变字段的值。]
  start: [开始脚本, 在第一行之前执行一次。]
  end: [结束脚本, 在最后一行之后执行一次。]
  time-limit-seconds: [时间上限（秒）, 脚本处理一行最多可用的时间。]
