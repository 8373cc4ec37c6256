overwrite replaces only the dynamic partitions that get rows:
  before: &loaded
    - - { name: a, type: rows, fields: { ID: int, city: string, price: "decimal(5,2)" }, rows: [[1, 北京, 1], [2, a/b=c, 2], [3, 北京, 3]] }
      - { name: t, type: hive-output, from: a, table: ODS.t, create: {}, partition: "dt=1, city" }
  steps:
    - { name: a, type: rows, fields: { price: int, city: string, id: int }, rows: [[4, 北京, 4], [5, null, 5], [6, "", 6]] }
    - { name: t, type: hive-output, from: a, table: ods.t, partition: "city/dt='1'", load: overwrite }
  problems: [MAY_NOT_FIT field price]
  counts: { t: [3, 3, 0] }
  queries:
    select * from ods.t order by id: |
      id int | price decimal(5,2) | dt string | city string
      2 | 2.00 | 1 | a/b=c
      4 | 4.00 | 1 | 北京
      5 | 5.00 | 1 | NULL
      6 | 6.00 | 1 | NULL

append keeps what is there, and position maps around the partition key:
  before: *loaded
  given: { day: "2, ../x" }
  steps:
    - { name: a, type: rows, fields: { city: string, x: int, y: "decimal(3,1)" }, rows: [[北京, 9, 0.5]] }
    - { name: t, type: hive-output, from: a, table: ods.t, partition: "dt=${day},city", mapping: by-position }
    - { name: back, type: hive-input, table: ods.t, partition: city=北京 }
  rows: { back: "id int | price decimal(5,2) | dt string | city string\n1 | 1.00 | 1 | 北京\n3 | 3.00 | 1 | 北京" }
  queries:
    select count(*) n, max(dt) from ods.t: "n bigint | max(dt) string\n4 | 2, ../x"

overwriting a fixed partition with no rows empties it alone:
  before:
    - - { name: a, type: rows, fields: { n: int }, rows: [[1]] }
      - { name: one, type: hive-output, from: a, table: t, create: {}, partition: dt=1 }
      - { name: two, type: hive-output, from: a, table: t, create: {}, partition: "dt=${bizdate}" }
  steps:
    - { name: a, type: rows, fields: { n: int } }
    - { name: t, type: hive-output, from: a, table: default.t, partition: dt=1, load: overwrite }
  queries: { select * from t: "n int | dt string\n1 | 20240229" }

a table can be overwritten from itself, through a mapping:
  before:
    - - { name: a, type: rows, fields: { n: int, day: date }, rows: [[1, 2024-01-01], [2, 2024-01-02]] }
      - { name: t, type: hive-output, from: a, table: t, create: {}, mapping: { total: n } }
  steps:
    - { name: a, type: hive-input, table: t }
    - { name: b, type: formula, from: a, fields: { doubled: total * 2 } }
    - { name: t, type: hive-output, from: b, table: t, load: overwrite, mapping: { total: doubled } }
  problems: [FIELD_NOT_MAPPED total]
  queries: { select * from t: "total int | day date\n2 | 2024-01-01\n4 | 2024-01-02" }

a value that its column would change fails the load:
  before: *loaded
  steps:
    - { name: a, type: rows, fields: { id: int, price: string, city: string }, rows: [[1, "1.5", a], [2, "1.505", b]] }
    - { name: t, type: hive-output, from: a, table: ods.t, partition: "dt=1,city", load: overwrite }
  problems: ['WOULD_LOSE_DIGITS row 2, step t, field price, value "1.505"']

faults of tables are found before the run:
  files: { warehouse/ods.db/theirs/data.parquet: precious }
  before: *loaded
  steps:
    - { name: a, type: rows, fields: { id: int, city: string } }
    - { name: typo, type: hive-output, from: a, table: ods.tt }
    - { name: escape, type: hive-output, from: a, table: ../up, create: {} }
    - { name: unpartitioned, type: hive-output, from: a, table: ods.t, load: overwrite }
    - { name: short, type: hive-output, from: a, table: ods.t, partition: "dt=1,city" }
    - { name: hides, type: hive-output, from: a, table: ods.new, create: {}, partition: city=x }
    - { name: foreign, type: hive-output, from: a, table: ods.theirs, create: {}, load: overwrite }
    - { name: late, type: hive-input, table: ods.t, partition: dt=2 }
  problems:
    - "TABLE_NOT_CREATED `ods.t`?"
    - BAD_TABLE_NAME step escape
    - OTHER_PARTITION_KEYS step unpartitioned
    - "COLUMN_NOT_MAPPED `price`"
    - PARTITION_HIDES_FIELD step hides
    - FOLDER_IN_USE step foreign
    - NO_SUCH_PARTITION step late

two steps may not overwrite one partition:
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[1]] }
    - { name: one, type: hive-output, from: a, table: t, create: {}, load: overwrite }
    - { name: two, type: hive-output, from: a, table: t, create: {} }
  problems: [SAME_TARGET]

a text column gets the file's own text, whatever its values look like:
  files: { in.csv: "code,day,n\n1.10,2024/1/5,1.5\n1.2,2024/1/6,2\nA1,2024/1/7,2\n" }
  before:
    - - { name: a, type: rows, fields: { code: string, day: string, n: string } }
      - { name: t, type: hive-output, from: a, table: t, create: {} }
  steps:
    - { name: a, type: csv-input, path: in.csv }
    - { name: some, type: filter, from: a, condition: n > 1 }
    - { name: t, type: hive-output, from: some, table: t }
  problems: [RESPELLED field n]
  queries: { select * from t: "code string | day string | n string\n1.10 | 2024/1/5 | 1.5\n1.2 | 2024/1/6 | 2.0\nA1 | 2024/1/7 | 2.0" }
