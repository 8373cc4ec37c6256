//! Problems of warehouse tables.

samovar_model::codes! {
    BAD_TABLE_NAME: "`{name}` is not a table's name. Write database.table, each of letters, digits and `_`, not starting with `_`.",
        "`{name}` 不是有效的表名。请写成 库名.表名，只能包含字母、数字和下划线，且不能以下划线开头。";
    NO_SUCH_TABLE: "The warehouse has no table `{name}`. Check the name, or run the pipeline that creates it.", "数仓中没有表 `{name}`。请检查表名，或先运行创建它的管道。";
    TABLE_NOT_CREATED: "The warehouse has no table `{name}`. Add `create: {}` to have it made from the incoming fields.",
        "数仓中没有表 `{name}`。请启用建表（`create: {}`），按输入字段自动创建。";
    FOLDER_IN_USE: "{path} holds files, but is not a table's. Move them away, or choose another name.",
        "{path} 中已有文件，但它不是已登记的表。请移走这些文件，或换一个表名。";
    BAD_CATALOG: "The table's definition cannot be read: {cause}.", "无法读取表定义：{cause}。";
    BAD_PARTITION: "`{text}` is not a partition. Write key=value for a fixed one, or just key to take each row's value. A key is letters, digits and `_`, not starting with `_`, and a value cannot be empty.",
        "`{text}` 不是有效的分区。静态分区写成 键=值，动态分区只写键；键只能包含字母、数字和下划线且不能以下划线开头，值不能为空。";
    OTHER_PARTITION_KEYS: "The table's partition keys are ({known}), not ({given}). Give each once in `partition`.",
        "该表的分区键是（{known}），而不是（{given}）。请在 `partition` 中逐一指定。";
    PARTITION_HIDES_FIELD: "The fixed partition `{name}` would replace the field of that name. Rename or drop the field, or leave out the value to partition by it.",
        "静态分区 `{name}` 会覆盖同名字段。请重命名或删除该字段；若要按该字段分区，请去掉分区值。";
    NO_DATA_COLUMNS: "A table needs a column that is not a partition key.", "表中至少要有一个非分区列。";
    PARTITION_TOO_LONG: "A partition's folder name may have at most {limit} bytes. Partition by a shorter value.", "分区文件夹名最多 {limit} 字节，请改用较短的值分区。";
    NO_SUCH_PARTITION: "The table has no partition {partition}. Check the value.", "该表没有分区 {partition}，请检查分区值。";
    STRAY_FILE: "{path} is not in a partition of the table. Move it away.", "{path} 不属于该表的任何分区，请将它移走。";
    NO_SUCH_DATABASE: "The cluster has no database `{name}`. Check the name, or create it first.", "集群中没有数据库 `{name}`。请检查库名，或先创建该库。";
    TRANSACTIONAL_TABLE: "`{name}` is a transactional table, whose files only Hive can use. Load an external table and insert from it in `post-sql`; read it with `sql`.",
        "`{name}` 是事务表，其文件只能由 Hive 自己读写。写入时请先写到外部表，再在结束语句中插入；读取时请使用 `sql`。";
    BUCKETED_TABLE: "`{name}` is a bucketed table, and files that are not bucketed would make its joins wrong. Load a plain table, and insert from it in `post-sql`.",
        "`{name}` 是分桶表，写入未分桶的文件会导致关联结果出错。请先写到普通表，再在结束语句中插入。";
    KUDU_TABLE: "`{name}` is a Kudu table, whose rows are not in files.", "`{name}` 是 Kudu 表，其数据不在文件中，无法读写。";
    OTHER_KIND_OF_TABLE: "`{name}` is not an ORC, Parquet, text, Iceberg or Hudi table, but: {kind}. Read it with `sql`, or insert into it in `post-sql`.",
        "`{name}` 不是 ORC、Parquet、文本、Iceberg 或 Hudi 表，而是：{kind}。请用 `sql` 读取，或在结束语句中插入。";
    TYPE_NOT_KNOWN: "No field can hold a column of type {type}. Read the table with `sql`.", "没有字段类型可以容纳 {type} 类型的列。请用 `sql` 读取该表。";
    TYPE_NOT_IN_FORMAT: "A column of type {type} cannot be kept in {format} here. Use ORC.", "此处的 {format} 格式无法保存 {type} 类型的列，请改用 ORC。";
    OTHER_COMPRESSION: "{format} files cannot be compressed with {name}.", "{format} 文件不能使用 {name} 压缩。";
    PARAMETER_IGNORED: "`{name}` has no effect on this table, and is ignored.", "`{name}` 对该表不起作用，已被忽略。";
    NOT_A_TEXT_TABLE: "The table is not a text table, so these settings are ignored.", "该表不是文本表，这些设置已被忽略。";
    TEXT_PROPERTY: "The table's `{name}` changes how Hive reads its files in a way that is not supported here. Use `sql` to read it, and another table to write.",
        "该表的 `{name}` 改变了 Hive 读取文件的方式，此处不支持。读取请用 `sql`，写入请换一张表。";
    BAD_DELIMITER: "Hive's delimiter is one ASCII character, and here not a letter, a digit, a backslash or a line break.", "Hive 的分隔符只能是一个 ASCII 字符，且不能是字母、数字、反斜杠或换行符。";
    BAD_REPLACEMENT: "The replacement cannot itself hold a delimiter or a line break.", "替换内容本身不能包含分隔符或换行符。";
    OTHER_TEXT_SETTING: "Hive reads this table with {known}, whatever is written. Leave the setting out, or alter the table's SERDEPROPERTIES.",
        "无论写入时如何设置，Hive 都按 {known} 读取该表。请去掉此设置，或修改表的 SERDEPROPERTIES。";
    DELIMITER_IN_VALUE: "The value holds the delimiter `{character}`, which would shift the columns. Choose a rule in `text.on-delimiter`, or connect the `errors` port.",
        "该值含有分隔符 `{character}`，会导致列错位。请在“字段分隔符处理”（`text.on-delimiter`）中选择处理方式，或连接 `errors` 端口。";
    LINE_BREAK_IN_VALUE: "The value holds the line break `{character}`, which would start another row. Choose a rule in `text.on-line-break`, or connect the `errors` port.",
        "该值含有换行符 `{character}`，会被读成多行。请在“行分隔符处理”（`text.on-line-break`）中选择处理方式，或连接 `errors` 端口。";
    READ_AS_NULL: "This is the table's text for NULL, so Hive would read NULL. Set `text.null-text` to it if that is meant.",
        "该值正是表的 NULL 标记，Hive 会把它读成 NULL。如确需如此，请把 `text.null-text` 设为该值。";
    READ_AS_OTHER: "In a text table this cannot be told from NULL or from an empty value. Use ORC or Parquet.", "在文本表中，该值无法与 NULL 或空值区分。请改用 ORC 或 Parquet。";
    TABLE_OR_QUERY: "Give either a table with its partition, or a query.", "表（及分区）与查询只能二选一。";
    NOT_A_HIVE_QUERY: "This must be one query that only reads, after any `set`, `use` or `add` statements. Run others in an SQL action.",
        "此处只能是一条只读查询，前面可以有 `set`、`use` 或 `add` 语句。其他语句请在 SQL 动作中执行。";
    NOT_A_CREATE: "This must be a CREATE TABLE statement.", "此处应为一条 CREATE TABLE 语句。";
    DDL_OF_OTHER_TABLE: "The statement does not create `{name}`. Correct its table's name.", "该语句创建的不是 `{name}`，请修改其中的表名。";
    DDL_NOT_READ: "Without HiveServer2 the statement cannot be run from `{text}` on. Keep to columns, comments, partitions, the format and its properties.",
        "没有 HiveServer2 时，无法执行该语句中从 `{text}` 开始的部分。请只使用列、注释、分区、存储格式及其属性。";
    TABLE_EXISTS: "The table `{name}` exists already. No table was created.", "表 `{name}` 已存在，未创建任何表。";
    TABLE_CHANGED: "`{name}` was changed or dropped during the run, so the rows were not loaded. Run it again.", "`{name}` 在运行期间被修改或删除，数据未写入。请重新运行。";
    FILES_LOST: "Another program removed the new files of {name} before they were all in place. Load it again.", "{name} 的新文件在全部就位前被其他程序删除，请重新写入。";
    PARTITION_ELSEWHERE: "The partition {partition} lies at {path}, on another file system than its table. Drop it, or set its location.",
        "分区 {partition} 位于 {path}，与所属的表不在同一个文件系统。请删除该分区，或修改其位置。";
    PARTITION_OF_OTHER_FORMAT: "The partition {partition} has another format or other columns than its table, so rows cannot be added to it. Overwrite it.",
        "分区 {partition} 的格式或列与所属的表不同，无法追加数据。请改为覆盖。";
    POST_SQL_LEFT: "The rows are loaded, but these statements have not been run: {sql}", "数据已写入，但以下语句未执行：{sql}";
    ICEBERG_FAILED: "The Iceberg table cannot be used: {cause}.", "无法使用该 Iceberg 表：{cause}。";
    ICEBERG_NOT_WRITTEN: "This Iceberg table has what cannot be written here: {cause}. Load another table, and insert from it with Spark.",
        "该 Iceberg 表含有此处无法写入的内容：{cause}。请先写到其他表，再用 Spark 插入。";
    RESERVED_NAME: "Iceberg reserves this name for itself. Rename the column.", "该名称是 Iceberg 的保留名称，请重命名该列。";
    HUDI_FAILED: "The Hudi table cannot be used: {cause}.", "无法使用该 Hudi 表：{cause}。";
    HUDI_UNKNOWN: "This Hudi table has {cause}, and so cannot be read from its files here. Read it with `sql`.", "该 Hudi 表设置了 {cause}，无法在此直接读取其文件。请用 `sql` 读取。";
    HUDI_VERSION: "This Hudi table has version {version}, and only version 6 is written here. Nothing was changed. Give the connection a `spark`, or make it with hoodie.write.table.version=6.",
        "该 Hudi 表的版本是 {version}，此处只能写入版本 6。表未被改动。请为连接设置 `spark`，或以 hoodie.write.table.version=6 建表。";
    HUDI_METADATA_TABLE: "This Hudi table has a metadata table ({cause}), which would hide rows written here. Nothing was changed. Give the connection a `spark`, or write to it once from Spark with hoodie.metadata.enable=false, which removes that.",
        "该 Hudi 表启用了元数据表（{cause}），此处写入的数据对它不可见。表未被改动。请为连接设置 `spark`，或先用 Spark 以 hoodie.metadata.enable=false 写入一次，以移除元数据表。";
    HUDI_NOT_WRITTEN: "This Hudi table has what cannot be written safely here: {cause}. Nothing was changed. Give the connection a `spark`, which then loads it.",
        "该 Hudi 表含有此处无法安全写入的设置：{cause}。表未被改动。请为连接设置 `spark`，由它写入。";
    HUDI_WRITE_PENDING: "Another program's {action} at {instant} is not finished, so nothing was written. It is rolled back once it has been still for {minutes} minutes, or at once with hoodie.cleaner.policy.failed.writes=EAGER.",
        "其他程序在 {instant} 发起的 {action} 尚未结束，因此未写入数据。它静止 {minutes} 分钟后会被回滚；设置 hoodie.cleaner.policy.failed.writes=EAGER 可立即回滚。";
    HUDI_SERVICE_PENDING: "Another program has planned a {action} at {instant}, so nothing was written. Let it finish, or unschedule it there.",
        "其他程序在 {instant} 计划了 {action}，因此未写入数据。请等它完成，或在该程序中取消计划。";
    HUDI_UPKEEP_FAILED: "The rows are in {name}, but its compaction, cleaning or archiving is left to the next load: {cause}", "数据已写入 {name}，但其合并、清理或归档留待下次写入时进行：{cause}";
    NOT_A_HUDI_NAME: "A Hudi column's name is letters, digits and `_`, and starts with neither a digit nor `_hoodie_`. Rename the field.",
        "Hudi 的列名只能包含字母、数字和下划线，且不能以数字或 `_hoodie_` 开头。请重命名该字段。";
    NOT_A_KEY_TYPE: "A Hudi key or partition of type {type} would be spelled otherwise by Spark. Use text, a whole number, a decimal or a date.",
        "{type} 类型的 Hudi 主键或分区在 Spark 中会有不同的写法。请改用文本、整数、小数或日期。";
    ONLY_FOR_HUDI: "This is only for Hudi tables, and the table is {format}.", "此设置只适用于 Hudi 表，而该表是 {format}。";
    NOT_FOR_HUDI: "A Hudi table does not tell who wrote a row. Choose overwrite, append or update.", "Hudi 表不区分数据由谁写入。请选择覆盖、追加或更新。";
    UPDATE_NEEDS_KEYS: "An update needs a table with key fields. Give them in `create.keys`, or as `hoodie.datasource.write.recordkey.field`, when it is made.", "更新数据需要表有主键。请在建表时通过 `create.keys` 或 `hoodie.datasource.write.recordkey.field` 指定。";
    UPDATE_NOT_IN_BULK: "A bulk insert never looks for keys, so it cannot update.", "BulkInsert 不查找主键，因此不能用于更新数据。";
    UPDATE_TOO_LARGE: "One update may have at most {limit} rows. Load them in parts.", "一次更新最多 {limit} 行，请分批写入。";
    OTHER_HUDI_DEFINITION: "The table exists, and has `{known}` here. That counts, and this setting is ignored.", "该表已存在，其此项设置为 `{known}`。以表为准，此设置已被忽略。";
    HBASE_INDEX: "HBase is not used: the global bloom index gives the same rows.", "不会使用 HBase：全局布隆索引得到的结果与之相同。";
    BAD_OPTION: "This option takes one of: {expected}.", "该选项的取值应为：{expected}。";
    EMPTY_KEY: "The row's key is NULL or empty.", "该行的主键为 NULL 或空文本。";
    AMBIGUOUS_KEY: "Hudi joins key fields without escaping, and with this value two different keys could be the same.", "Hudi 拼接主键字段时不做转义，该值可能使两个不同的主键变得相同。";
    NOT_A_FOLDER_NAME: "In this table the value would not name one visible folder.", "在该表中，这个值无法作为一个可见文件夹的名称。";
    DELETES_NEED_COLUMN: "The rows have `_hoodie_is_deleted`, but the table lacks that column, so deletes would be stored as rows. Add the boolean column, or drop the field.",
        "数据中有 `_hoodie_is_deleted` 字段，但表中没有该列，删除记录会被当作普通行写入。请为表添加这个布尔列，或去掉该字段。";
    SPARK_LOAD_UNKNOWN: "Spark was appending to `{name}` when the run was cut short, and it is not known whether it finished. The rows were not sent again. Look for them in the table before you load them again.",
        "运行中断时 Spark 正在向 `{name}` 追加数据，无法确定是否已完成，因此没有再次发送。重新写入前，请先检查表中是否已有这些数据。";
    SPARK_TEXT_PARTITIONS: "On Spark at most {limit} partitions of a text table are read. Name some in `partition`, or read it with `sql`.",
        "在 Spark 上最多读取文本表的 {limit} 个分区。请在 `partition` 中指定分区，或用 `sql` 读取。";
}
