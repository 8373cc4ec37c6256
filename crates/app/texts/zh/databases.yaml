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
table-lookup:
  .: [数据库查询, 为每一行添加数据库表中匹配行的列。一次查询多个键，并缓存结果。]
  connection: &connection [连接, "`samovar.yaml` 中的连接名，或一个 URL。"]
  table: [表, "表或视图，写成 `表名` 或 `模式.表名`。"]
  keys: [查询键, 表中的列及与之相等的字段。由数据库进行比较，NULL 不与任何行匹配。]
  conditions: [条件, 表中的行还须满足的其他比较，可与查询键并用或代替查询键。]
  conditions/column: &column [列, 表中的一列。]
  conditions/is: &is [比较方式, 数据库如何比较该列与值。]
  conditions/is/equal: &equal [等于, NULL 不等于任何值。]
  conditions/is/same: &same [相同, 相等，或两者都是 NULL。]
  conditions/is/unequal: &unequal [不等于, 两者都有值且不相等。]
  conditions/is/less: &less [小于, 该列小于值。]
  conditions/is/at-most: &at-most [小于等于, 该列小于或等于值。]
  conditions/is/greater: &greater [大于, 该列大于值。]
  conditions/is/at-least: &at-least [大于等于, 该列大于或等于值。]
  conditions/is/like: &like [匹配, "值是含有 `%` 和 `_` 的模式。"]
  conditions/is/unset: &unset [为空, 该列是 NULL，不需要值。]
  conditions/is/set: &set [不为空, 该列不是 NULL，不需要值。]
  conditions/value: &value [值, 字段或公式。]
  columns: [返回列, "要添加的列。不设置时为键以外的所有列；重名的列加上 `_2`。"]
  names: [字段名, 按返回列的顺序为新增字段另行命名。]
  defaults: [默认值, 没有匹配时部分新增字段所取的值，用于代替 NULL。]
  missing: [无匹配时, 如何处理没有匹配的行。]
  missing/keep: [保留, 继续输出，新增字段为 NULL。]
  missing/drop: [丢弃, 把该行过滤掉。]
  missing/bad-row: [作为错误行, 该行成为错误行。]
  where: [过滤条件, 对表中的行进行过滤，使用数据库自己的 SQL 语法。]
  order-by: [排序, "有多行匹配时按此顺序取第一行，例如 `updated desc`。不设置时，多行匹配会成为错误行。"]
  any-match: [任取一行, 未设置排序时，在多行匹配中取数据库最先给出的一行。]
  fields: &added [字段类型, 为部分新增字段另行指定类型。]
table-join:
  .: [数据库关联, 为每一行执行一次查询，并与查询结果的每一行关联。]
  connection: *connection
  sql: [SQL, "一条 SELECT 语句（数据库自己的语法），每个参数对应一个 `?`。重名的列加上 `_2`。"]
  arguments: &arguments [参数, "依次对应各个 `?` 的字段或公式。"]
  outer: [外连接, 保留查询结果为空的行，新增字段为 NULL。]
  limit: [行数上限, 每次查询最多取多少行。不设置或为 0 时不限。]
  fields: *added
table-exists:
  .: [检查表是否存在, 为每一行判断数据库中是否有某张表或视图，或其中的某一列。]
  connection: *connection
  table: [表, "给出 `表名` 或 `模式.表名` 的字段或公式。"]
  column: [列, 给出列名的字段或公式。]
  field: [结果字段, 新字段，取值为 true 或 false。]
table-change:
  .: [逐行修改表, "在本次运行的事务中逐行修改表，并继续输出各行。每一行可以自行选择表和操作。`table-output` 要快得多。预览不做任何修改，新增字段为 NULL。"]
  connection: *connection
  table: &table [表, "写成 `表名` 或 `模式.表名`。"]
  table-from: [表名来源, 改用字段或公式给出每一行的表名。表不存在时该行成为错误行。]
  mode: [写入方式, 每一行对表执行的操作。]
  mode/insert: [插入, 新增一行。]
  mode/upsert: [插入或更新, 更新满足条件的行；没有则新增。]
  mode/update: [更新, 更新满足条件的行。]
  mode/delete: [删除, 删除满足条件的行。]
  mode/replace-all: [全量替换, 先删除表中的所有行，再新增。]
  mode-from: [写入方式来源, 改用字段或公式给出每一行的写入方式。为 NULL 的行只继续输出。]
  conditions: [条件, 表中的行须全部满足这些条件才会被更新或删除。]
  conditions/column: *column
  conditions/is: *is
  conditions/is/equal: *equal
  conditions/is/same: *same
  conditions/is/unequal: *unequal
  conditions/is/less: *less
  conditions/is/at-most: *at-most
  conditions/is/greater: *greater
  conditions/is/at-least: *at-least
  conditions/is/like: *like
  conditions/is/unset: *unset
  conditions/is/set: *set
  conditions/value: *value
  values: [写入的列, 要写入的列及其字段。不设置时每个字段写入同名的列。]
  except: [不写入的字段, 未设置写入的列时，不写入任何列的字段。]
  insert-only: [仅插入的列, 只在新增行时写入的列。]
  ignore-missing: [忽略无匹配, 更新或删除找不到行时继续输出；否则该行成为错误行。]
  found-field: [匹配标志字段, 新字段，表示按条件是否找到了行。]
  key-field: [生成键字段, 新字段，保存数据库为新行生成的主键编号。]
  empty-as-null: &empty [空文本视为 NULL, 把空文本当作 NULL。]
  round: &round [允许舍入, 允许把数值和时间舍入到列的精度；否则这样的值会产生错误行。]
dimension:
  .: [维度更新, 在维度表中查找每一行，在本次运行的事务中新增或更新，并为该行添加代理键。预览不做任何修改，尚不存在的键为 NULL。]
  connection: *connection
  table: *table
  keys: [自然键, 自然键的各列及其字段。NULL 与 NULL 匹配；保留历史时 NULL 会产生错误行。]
  technical-key: [代理键, 用于区分表中各行的整数列。]
  field: [代理键字段, 保存代理键的新字段。不设置时与该列同名。]
  auto-increment: [自增, 由数据库为新行编号；否则新键为现有最大值加一，或取自序列。]
  sequence: [序列, 生成新键的数据库序列。]
  versioned: [产生新版本的列, 变化时产生新版本（类型 2）的列及其字段。需要保留历史。]
  overwritten: [覆盖的列, 在找到的版本中直接覆盖（类型 1）的列及其字段。]
  punched-through: [穿透更新的列, 在所有版本中覆盖的列及其字段。]
  history: [保留历史, 保留每一行的各个版本，每个版本在一段时间内有效。]
  history/valid-from: [生效时间列, 保存版本生效时间的列。]
  history/valid-to: [失效时间列, 保存版本失效时间的列。]
  history/version: [版本列, 从 1 开始为版本计数的列。]
  history/current: [当前版本列, "只有最新版本为 true 的列；文本列则为 `Y`。"]
  history/at: [数据时间, 给出该行所属时间的字段或公式。不设置时为运行时间。修改非最新版本会产生错误行。]
  history/starts: [新版本起始时间, 新版本生效、上一版本失效的时间。不设置时为数据时间。]
  history/earliest: [最早时间, "第一个版本的生效时间。不设置时为 `'1900-01-01'`。"]
  history/latest: [最晚时间, "最新版本的失效时间。不设置时为 `'2199-12-31 23:59:59.999'`。"]
  inserted-at: [插入时间列, 新增行时写入运行时间的列。]
  updated-at: [更新时间列, 修改行时写入运行时间的列。]
  unknown-key: [未知行的键, 代表“未知”的行的代理键，例如 0。该行不存在时会被添加。]
  empty-as-null: *empty
  round: *round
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
  only-mapped: [只写入映射的列, 只写入键和字段映射中手动指定的列。]
  insert-only: [仅插入的列, 插入或更新时，只在新增行时写入的列。]
  null-keeps-value: [NULL 不覆盖原值, 更新已有的行时，新值为 NULL 则保留原值。]
  ignore-missing: [忽略无匹配, 找不到行的更新计为已过滤；键为 NULL 的更新或删除也是如此。]
  empty-as-null: [空文本写为 NULL, 把空文本写为 NULL。]
  round: *round
  create: [自动建表, 表不存在时创建。]
  create/ddl: [建表语句, 用于建表的语句。不设置时按输入字段生成。]
  pre-sql: [前置 SQL, 写入第一行之前执行的语句，与写入在同一事务中。]
  post-sql: [后置 SQL, 写入最后一行之后执行的语句，与写入在同一事务中。]
execute-sql:
  .: [执行 SQL, 在本次运行的事务中执行 SQL：每个输入行执行一次；没有输入时在写入任何行之前执行一次。预览时不会执行。]
  connection: *connection
  sql: [SQL, "使用数据库自己的语法。有输入时只能是一条语句，每个参数对应一个 `?`。"]
  sql-field: [SQL 字段, 改用字段保存每一行要执行的语句。语句会原样执行，因此必须来自可信的数据源。]
  arguments: *arguments
  then: [后续语句, 每一行接着依次执行的其他语句。]
  then/sql: [SQL, "一条语句，每个参数对应一个 `?`。"]
  then/arguments: *arguments
