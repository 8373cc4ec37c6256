//! Problems of databases.

samovar_model::codes! {
    BAD_URL: "This is not a database's URL. Write mysql://user@host/db, postgresql://user@host/db, sqlite:file.db, vertica://, oracle://, sqlserver://, dameng://, odbc:DSN=name, or the JDBC form of one.",
        "这不是有效的数据库 URL。请写成 mysql://用户@主机/库、postgresql://用户@主机/库、sqlite:文件、vertica://、oracle://、sqlserver://、dameng://、odbc:DSN=名称，或对应的 JDBC 形式。";
    CANNOT_CONNECT: "Cannot connect to {database}: {cause}. Check the address, the user and the password.", "无法连接 {database}：{cause}。请检查地址、用户名和密码。";
    CANNOT_OPEN: "Cannot open {database}: {cause}. Check the path; a relative one starts at the project's folder.", "无法打开 {database}：{cause}。请检查路径；相对路径从项目文件夹算起。";
    DATABASE_FAILED: "Reading {database} failed: {cause}.", "读取 {database} 失败：{cause}。";
    WRITE_FAILED: "Writing to {database} failed: {cause}.", "写入 {database} 失败：{cause}。";
    COMMIT_FAILED: "{database} did not confirm the commit: {cause}. It holds either all of the commit's rows or none.",
        "{database} 未确认本次提交：{cause}。本次提交的数据要么已全部写入，要么完全没有写入。";
    NO_RECEIPTS: "To load each row exactly once, progress is recorded in the table {table} of {database}, which failed: {cause}. Allow that table, or use `mode: upsert`.",
        "为保证每行恰好写入一次，进度需要记录在 {database} 的 {table} 表中，但操作失败：{cause}。请授予该表的权限，或改用 `mode: upsert`。";
    NO_SUCH_TARGET: "There is no table `{name}`. Set `create` to have it made. The tables are: {known}.", "表 `{name}` 不存在。可设置 `create` 自动建表。现有的表：{known}。";
    NO_TRANSACTIONS: "This table uses {engine}, which cannot roll back, so a failed run would leave half a load. Convert it to InnoDB.",
        "该表使用 {engine} 引擎，无法回滚，运行失败时会留下不完整的数据。请把它转换为 InnoDB。";
    NO_KEYS: "No columns are known that find a row. Name them in `keys`.", "不知道用哪些列来定位行。请在 `keys` 中指定。";
    NO_INDEX: "No index of the table starts with {columns}, so each search reads all of it. For a large table, add one.",
        "表上没有以 {columns} 开头的索引，每次查找都会扫描全表。表较大时请添加索引。";
    NOTHING_TO_WRITE: "No field fills a column that could be written. Name the fields as the columns, or map them.", "没有字段对应可写入的列。请让字段与列同名，或手动映射。";
    COLUMNS_LEFT_NULL: "No field fills {columns}, which will be NULL in new rows.", "没有字段对应 {columns}，新行中这些列将为 NULL。";
    NO_COLUMN_TYPE: "The database has no column type for {type}. Convert the field, or write the statement in `create.ddl`.",
        "数据库中没有与 {type} 对应的列类型。请转换该字段，或在 `create.ddl` 中自行编写建表语句。";
    ONE_WRITER: "One connection writes this table, whatever `writers` says. SQLite, `replace-all`, a new table and statements of your own need a single transaction; with a second unique index, a key that is not unique, or MySQL's updates and deletes, writers would lock each other out.",
        "该表只用一个连接写入：SQLite、全量替换、新建表以及自定义 SQL 都需要在同一个事务中完成；有第二个唯一索引、键不唯一，或在 MySQL 上更新和删除时，多个连接会互相锁住。";
    TARGET_IS_SOURCE: "`{table}` is the table that this pipeline reads, though by another connection. Leave out the schema; in a loop over tables, write `${table_name}`. To change that very table, use the same connection.",
        "`{table}` 正是此管道通过另一个连接读取的那张表。请去掉库名；在按表循环中请写 `${table_name}`。如果确实要改动这张表，请使用同一个连接。";
    WRITES_ITS_SOURCE: "With `restore`, each epoch would change the table that the next one reads. Write to another table, or leave `restore` out.",
        "启用 `restore` 后，每一段都会改动下一段要读取的表。请写入另一张表，或不使用 `restore`。";
    LOCKS_ITS_SOURCE: "This locks or empties `{table}` while an earlier step reads it. Use `delete` or `mode: replace-all`.",
        "上游步骤正在读取 `{table}`，而此语句会锁定或清空该表。请改用 `delete` 或 `mode: replace-all`。";
    COMMITS_AT_ONCE: "This database commits at {word}, and a failed run cannot undo that. To empty a table safely, use `mode: replace-all`.",
        "该数据库执行 {word} 时会立即提交，运行失败也无法撤销。如需安全地清空表，请使用 `mode: replace-all`。";
    WRONG_ARGUMENT_COUNT: "The SQL has {marks} `?`, but there are {arguments} argument(s). A question mark itself is written `??`.",
        "SQL 中有 {marks} 个 `?`，但参数有 {arguments} 个。问号本身请写成 `??`。";
    ARGUMENTS_NEED_INPUT: "Arguments come from rows. Connect an input, or remove them.", "参数取自输入行。请连接输入，或删除参数。";
    ONE_OF_TWO: "Give either `{one}` or `{other}`.", "`{one}` 和 `{other}` 必须且只能填写一个。";
    NO_CONDITIONS: "Nothing says which rows to change. Add a condition.", "没有指定要修改哪些行，请添加条件。";
    NOT_A_MODE: "This is no mode. Give insert, upsert, update, delete or NULL.", "这不是有效的写入方式。请给出 insert、upsert、update、delete 或 NULL。";
    NO_GENERATED_KEY: "A key that the database makes can be read only from a primary key of one column, and not through ODBC.",
        "只有单列主键才能读取数据库生成的键，且不能通过 ODBC 读取。";
    LATE_CHANGE: "`{table}` has a later version of this row, so the change would rewrite its history. Bring the rows in the order of their times.",
        "`{table}` 中该行已有更晚的版本，此更改会改写历史。请按时间顺序输入各行。";
    WRITING_CUT_SHORT: "A later step has stopped taking rows before all were written to `{table}`. Put its limit ahead of the step that writes.",
        "后续步骤在所有行写入 `{table}` 之前就停止了接收。请把行数限制放在写入步骤之前。";
    ROW_REFUSED: "The database refused this row: {cause}.", "数据库拒绝了该行：{cause}。";
    NO_MATCH: "`{table}` has no row with this key.", "`{table}` 中没有该键对应的行。";
    SEVERAL_MATCHES: "`{table}` has several rows with this key. Choose one with `order-by`, or take them all with a table-join step.",
        "`{table}` 中有多行对应该键。请用 `order-by` 选取其一，或用数据库关联步骤取得全部。";
    NULL_KEY: "A key that is NULL matches no row. Give it a value, or insert such rows in a step of their own.", "键为 NULL 时无法匹配任何行。请为其赋值，或用单独的步骤插入这些行。";
    NULL_REFUSED: "This {type} column takes no NULL. Give the field a value.", "该 {type} 列不接受 NULL，请为字段赋值。";
    TOO_LONG: "This is too long for {type}. Widen the column, or shorten the text in a formula.", "该值超出了 {type} 的长度。请加长该列，或先用公式截短。";
    WOULD_BE_ROUNDED: "{type} would round this value. Widen the column, or round it in a formula.", "写入 {type} 会使该值被舍入。请提高该列的精度，或先用公式取整。";
    TOO_MANY_DIGITS: "SQLite keeps 15 digits of a {type}, and this has more. Declare the column as text, or round the value.",
        "SQLite 的 {type} 只保留 15 位有效数字，该值超出了。请把该列声明为 text，或先取整。";
    NOT_FINITE: "{type} cannot hold this value in this database. Replace it in a formula.", "该数据库的 {type} 无法保存此值，请先用公式替换。";
    NO_RESTORE_COLUMN: "There is no primary key to cut epochs on. Name a column in the pipeline's `restore.column`.", "没有可用于分段的主键。请在管道的 `restore.column` 中指定一列。";
    TWO_TRACKED_COLUMNS: "An incremental read is cut into epochs on its own column, `{name}`. Leave `restore.column` out.",
        "增量读取只能按其增量列 `{name}` 分段，请不要设置 `restore.column`。";
    NOT_TRACKABLE: "`{name}` is {type}, which cannot mark a position exactly. Choose a whole number, a decimal, a time or text.",
        "`{name}` 的类型是 {type}，无法精确标记位置。请选择整数、小数、时间或文本列。";
    NOT_A_MARK: "This cannot be a position in its column, and would hide later rows. Correct it, or leave its row out with `where`.",
        "该值不能作为此列的读取位置，否则之后的行都会被漏掉。请修正它，或用 `where` 排除该行。";
    TOO_MANY_TIES: "More than {limit} rows share the column's largest value, or have none, and each must be remembered. Choose a finer column.",
        "超过 {limit} 行的取值等于该列的最大值或为 NULL，而这些行都需要逐一记住。请选择粒度更细的列。";
    DAY_NEEDS_KEYS: "The run's day or time is among the columns, so the last rows that were read would look new to the next run. Name the columns that tell rows apart in `incremental.keys`.",
        "查询的列中含有运行日期或时间，已读过的最后几行在下次运行时会被当作新行。请在 `incremental.keys` 中指定用于区分行的列。";
    MIXED_TIMES: "This time is later than the watermark, but SQLite sorts it before, since others in the column have a `T` for the space. Spell them all alike.",
        "该时间晚于水位线，但此列中其他时间用 `T` 而非空格分隔，SQLite 会把它排在水位线之前。请统一写法。";
    IDENTITY_GONE: "The rows read at the watermark were told apart by `{name}`, which is gone. Set the watermark to go on after its value.",
        "水位线上已读的行是靠 `{name}` 区分的，但该列已不存在。请重新设置水位线，从该值之后继续。";
    TABLE_OR_SQL: "Give either `table` or `sql`. `where` and `split-key` go with `table`.", "`table` 和 `sql` 必须且只能填写一个；`where` 和 `split-key` 只能与 `table` 一起使用。";
    NOT_A_SPLIT_KEY: "`{name}` is not an integer column. Split on one that is, or leave the setting out.", "`{name}` 不是整数列。请选择整数列，或不设置切分键。";
    NOT_A_DATABASE: "This connection is not to a database. Read and write Hive with hive-input and hive-output, and HDFS or S3 with the file steps.",
        "该连接不是数据库连接。Hive 请使用 Hive 输入和 Hive 输出步骤，HDFS 或 S3 请使用文件步骤。";
    NOT_A_GROUP_FIELD: "`{name}` is not among the group fields. Add it there, or choose `copy`.", "`{name}` 不是分组字段。请把它加入分组字段，或改用值拷贝（`copy`）。";
    NO_EXTREME: "Only `max` and `min` have a row whose time can be stored.", "只有最大值（`max`）和最小值（`min`）才有极值时间。";
    FILLED_TWICE: "The column `{name}` is filled twice. Remove one of the two.", "列 `{name}` 被重复赋值，请删除其中一处。";
    UPDATE_NEEDS_COLUMN: "An update could not tell its rows apart, since no column gets `{name}`. Add one that does.", "没有任何列保存 `{name}`，更新时无法区分各行。请添加一列来保存它。";
    OTHER_DATABASE_TYPE: "The connection leads to another kind of database than `database-type`, or than MySQL, Vertica, PostgreSQL and SQLite.",
        "该连接的数据库与 `database-type` 不符，或不是 MySQL、Vertica、PostgreSQL、SQLite 之一。";
    AGGREGATES_ITSELF: "The results would go into the table that they are computed from. Choose another target.", "统计结果会写回源表本身，请另选目标表。";
    OVERWRITES_RESULTS: "This would remove what an earlier item has just written to the same table. Let the first of them overwrite.",
        "这会清除前面的任务项刚写入同一张表的结果。请让其中第一个任务项使用覆盖方式。";
    NOT_SQLITE_TIME: "`{name}` holds a value that is not written as `2022-03-29 08:00:00`, and would lie in no window. Aggregate a view that converts it.",
        "`{name}` 中有的值不是 `2022-03-29 08:00:00` 这样的写法，不会落入任何统计时段。请先用视图转换。";
    NOT_A_TIME_COLUMN: "`{name}` is a {type} column, and a window needs a date or a time. Aggregate a view that converts it.",
        "`{name}` 的类型是 {type}，而时间字段必须是日期或时间类型。请先用视图转换类型。";
}
