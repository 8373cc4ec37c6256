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
  create/compression/none: *none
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
