filter sends false and NULL to rest, and failures to errors:
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[1], [null], [0], [9], [2]] }
    - { name: small, type: filter, from: a, condition: 10 / n > 2 }
    - { name: bad, type: select, from: small.errors, drop: [error_reason] }
  rows:
    small: "n int\n1\n2"
    small.rest: "n int\nNULL\n9"
    bad: |
      n int | error_step string | error_field string | error_value string | error_code string | error_file string | error_line bigint
      0 | small | n | 0 | DIVISION_BY_ZERO | NULL | 3
  counts: { small: [5, 2, 1] }

a bad row names its step, field, value and line, after filters too:
  files: { in.csv: "id,text\n1,5\n2,6\n\n3,x7\n" }
  steps:
    - { name: a, type: csv-input, path: in.csv, fields: { text: string } }
    - { name: some, type: filter, from: a, condition: id > 1 }
    - { name: numbers, type: formula, from: some, fields: { n: cast(text as int) } }
    - { name: out, type: csv-output, from: numbers, path: out/n.csv }
  problems: ['NOT_OF_TYPE in.csv:5, step numbers, field n, value "x7"']

bad rows within the limit are left out and reported:
  error-limit: { rows: 2 }
  steps: &two-bad
    - { name: a, type: rows, fields: { n: int }, rows: [[0], [1], [0], [2]] }
    - { name: b, type: formula, from: a, fields: { n: 4 div n } }
    - { name: out, type: csv-output, from: b, path: out.csv }
  written: { out.csv: "n\n4\n2\n" }
  problems: [DIVISION_BY_ZERO row 1, DIVISION_BY_ZERO row 3, BAD_ROWS_LEFT_OUT 2 bad]

bad rows over the limit fail the run:
  error-limit: { rows: 1 }
  steps: *two-bad
  problems: [DIVISION_BY_ZERO, TOO_MANY_BAD_ROWS]

a field that nothing reads is neither decoded nor computed:
  files: { in.csv: "id,amount\n1,oops\n" }
  steps:
    - { name: a, type: csv-input, path: in.csv, fields: { amount: int } }
    - { name: b, type: formula, from: a, fields: { never: id / 0 } }
    - { name: sorted, type: sort, from: b, by: [id] }
    - { name: ids, type: select, from: sorted, fields: [id] }
    - { name: count, type: group, from: b, fields: { n: count(*) } }
    - { name: out, type: csv-output, from: ids, path: ids.csv }
    - { name: out2, type: csv-output, from: count, path: count.csv }
  written: { ids.csv: "id\n1\n", count.csv: "n\n1\n" }

formulas use those above them and replace in place:
  steps:
    - { name: a, type: rows, fields: { n: int, s: string }, rows: [[2, ""], [null, null]] }
    - { name: b, type: formula, from: a, fields: { n: n * 2, m: n + 1, one: 1, empty: s = '' } }
  rows:
    b: |
      n int | s string | m int | one bigint | empty boolean
      4 |  | 5 | 1 | true
      NULL | NULL | NULL | 1 | NULL

select keeps, renames and casts with masks:
  steps:
    - name: a
      type: rows
      fields: { day: string, ymd: bigint, money: string, at: timestamp, d: "decimal(8,3)", x: int }
      rows: [[31/01/2024, 20240229, "¥1,234.5", "2024-01-02 03:04:05", 1234.565, 1]]
    - name: b
      type: select
      from: a
      fields: [money, day, ymd, at, d, x]
      drop: [x]
      rename: { money: 金额 }
      cast:
        day: { type: date, mask: dd/MM/yyyy }
        ymd: date
        money: { type: "decimal(10,2)", mask: "¥#,##0.00" }
        at: { type: string, mask: yyyyMMddHH }
        d: { type: string, mask: "#.##0,00" }
  rows:
    b: |
      金额 decimal(10,2) | day date | ymd date | at string | d string
      1234.50 | 2024-01-31 | 2024-02-29 | 2024010203 | 1.234,57

a cast that would change a value makes a bad row:
  steps:
    - name: a
      type: rows
      fields: { l: bigint, d: "decimal(6,3)", f: double, at: timestamp, w: bigint }
      rows:
        - [127, 1.250, 0.1, 2024-01-02, 9007199254740992]
        - [128, 1, 1, null, 1]
        - [1, 1.255, 1, null, 1]
        - [1, 1, 0.123, null, 1]
        - [1, 1, 1, "2024-01-02 00:00:01", 1]
        - [1, 1, 1, null, 9007199254740993]
    - { name: b, type: select, from: a, cast: { l: tinyint, d: "decimal(4,2)", f: "decimal(4,2)", at: date, w: double } }
    - { name: bad, type: select, from: b.errors, fields: [error_field, error_value, error_code] }
  rows:
    b: |
      l tinyint | d decimal(4,2) | f decimal(4,2) | at date | w double
      127 | 1.25 | 0.10 | 2024-01-02 | 9007199254740992.0
    bad: |
      error_field string | error_value string | error_code string
      l | 128 | OUT_OF_RANGE
      d | 1.255 | WOULD_LOSE_DIGITS
      f | 0.123 | WOULD_LOSE_DIGITS
      at | 2024-01-02 00:00:01 | WOULD_LOSE_DIGITS
      w | 9007199254740993 | WOULD_LOSE_DIGITS
  problems: [MAY_NOT_FIT]

a typed cell that is wrong is a problem of the document:
  steps: [{ name: a, type: rows, fields: { n: int }, rows: [[1], [x]] }]
  problems: ['NOT_OF_TYPE setting rows/1/0, field n, value "x"']

sort is stable, with NULL least:
  steps:
    - { name: a, type: rows, fields: { k: int, unit price: string }, rows: [[2, a], [null, b], [1, c], [2, d], [1, e], [null, 茶]] }
    - { name: up, type: sort, from: a, by: [k] }
    - { name: down, type: sort, from: a, by: [k % 2 desc nulls first, unit price desc] }
  rows:
    up: "k int | unit price string\nNULL | b\nNULL | 茶\n1 | c\n1 | e\n2 | a\n2 | d"
    down: "k int | unit price string\nNULL | 茶\nNULL | b\n1 | e\n1 | c\n2 | d\n2 | a"

group has Spark's types, and a failing row is a bad row:
  steps:
    - name: a
      type: rows
      fields: { k: string, d: "decimal(5,2)", n: int, day: date }
      rows: [[y, 1, 1, 2024-01-01], [x, 1, 2, 2024-01-02], [y, 0.5, 1, null], [null, null, 5, null], [y, 0.5, 3, 2024-01-03], [z, 1, 0, null]]
    - name: g
      type: group
      from: a
      by: [k]
      keep-order: true
      fields: { s: sum(d), m: avg(d), days: count(day), u: sum(distinct n), r: sum(6 div n) + count(distinct d), f: first(n), l: "string_agg(n, '+')" }
    - { name: bad, type: select, from: g.errors, fields: [k, error_code] }
  rows:
    g: |
      k string | s decimal(15,2) | m decimal(9,6) | days bigint | u bigint | r bigint | f int | l string
      y | 2.00 | 0.666667 | 2 | 4 | 16 | 1 | 1+1+3
      x | 1.00 | 1.000000 | 1 | 2 | 4 | 2 | 2
      NULL | NULL | NULL | 0 | 5 | 1 | 5 | 5
    bad: "k string | error_code string\nz | DIVISION_BY_ZERO"
  counts: { g: [6, 3, 1] }

a sum never wraps:
  steps:
    - { name: a, type: rows, fields: { n: bigint }, rows: [[9223372036854775807], [1]] }
    - { name: g, type: group, from: a, fields: { s: sum(n) } }
  problems: [OVERFLOW step g]

every step takes an empty input:
  steps:
    - { name: a, type: rows, fields: { k: int } }
    - { name: f, type: filter, from: a, condition: k > 0 }
    - { name: c, type: formula, from: f, fields: { v: k + 1 } }
    - { name: s, type: sort, from: c, by: [v] }
    - { name: j, type: join, from: [s, a], kind: full, keys: { k: k } }
    - { name: u, type: union, from: [j, c] }
    - { name: distinct, type: group, from: u, by: [k] }
    - { name: total, type: group, from: distinct, fields: { n: count(*), s: sum(k) } }
    - { name: file, type: csv-output, from: u, path: u.csv }
  rows: { total: "n bigint | s bigint\n0 | NULL" }
  written: { u.csv: "k,v\n" }

a field outside an aggregate must be a key:
  steps:
    - { name: a, type: rows, fields: { k: int, v: int } }
    - { name: g, type: group, from: a, by: [k], fields: { fine: k + sum(v), wrong: v } }
    - { name: f, type: formula, from: a, fields: { s: sum(v) } }
  problems: [NOT_AGGREGATED fields/wrong, AGGREGATE_HERE step f]

join gives a shared key once, and NULL matches nothing:
  steps:
    - { name: l, type: rows, fields: { id: int, name: string }, rows: [[1, a], [null, b], [2, c]] }
    - { name: r, type: rows, fields: { ID: "decimal(3,1)", name: string }, rows: [[3.5, x], [1, y], [null, z], [1, w]] }
    - { name: full, type: join, from: [l, r], kind: full, keys: { id: id }, keep-order: true }
    - { name: inner, type: join, from: [l, r], keys: { id: id } }
    - { name: count, type: group, from: inner, fields: { n: count(*) } }
  rows:
    full: |
      id decimal(11,1) | name string | name_2 string
      1.0 | a | y
      1.0 | a | w
      NULL | b | NULL
      2.0 | c | NULL
      3.5 | NULL | x
      NULL | NULL | z
    count: "n bigint\n2"
  unordered: { inner: "id int | name string | name_2 string\n1 | a | w\n1 | a | y" }

text does not join with a number:
  steps:
    - { name: l, type: rows, fields: { id: int } }
    - { name: r, type: rows, fields: { code: string } }
    - { name: j, type: join, from: [l, r], keys: { id: code } }
  problems: [KEYS_DIFFER keys/id]

union lines fields up by name or position:
  steps:
    - { name: a, type: rows, fields: { n: int, code: string }, rows: [[1, 007]] }
    - { name: b, type: rows, fields: { CODE: int, n: "decimal(3,1)", more: date }, rows: [[7, 2.5, 2024-01-01]] }
    - { name: c, type: select, from: b, drop: [more] }
    - { name: named, type: union, from: [a, b] }
    - { name: placed, type: union, from: [c, a], mapping: by-position }
  rows:
    named: "n decimal(11,1) | code string | more date\n1.0 | 007 | NULL\n2.5 | 7 | 2024-01-01"
    placed: "CODE int | n string\n7 | 2.5\n1 | 007"
  problems: [FIELD_NOT_IN_ALL]

sql has windows, subqueries and several inputs:
  steps:
    - { name: Sales, type: rows, fields: { Shop: string, amount: "decimal(5,1)" }, rows: [[a, 1], [b, 5], [a, 2], [c, 0.5]] }
    - { name: big, type: filter, from: sales, condition: amount >= 1 }
    - name: running
      type: sql
      from: Sales
      sql: |
        select SHOP, row_number() over (partition by shop order by amount desc) as n,
               sum(amount) over (order by amount rows 1 preceding) as pair, amount / (select sum(amount) from sales) as share
        from sales order by shop, n
    - name: both
      type: sql
      from: [big, big.rest]
      sql: |
        with totals as (select b.shop, sum(amount) total from big b where shop not in (select shop from big_rest) group by 1 having total / 2 > 1)
        select * from totals union all select 'none', 1e0 order by 2
    - { name: writes, type: sql, from: big, sql: drop table big }
    - { name: typo, type: sql, from: big, sql: select * from bag }
  rows:
    running: |
      Shop string | n bigint | pair decimal(15,1) | share decimal(22,17)
      a | 1 | 3.0 | 0.23529411764705882
      a | 2 | 1.5 | 0.11764705882352941
      b | 1 | 7.0 | 0.58823529411764706
      c | 1 | 0.5 | 0.05882352941176471
    both: "Shop string | total double\nnone | 1.0\na | 3.0\nb | 5.0"
  problems: [NOT_A_QUERY step writes, "UNKNOWN_TABLE `big`?"]

distinct aggregates and whole-partition windows, with NULL keys:
  steps:
    - { name: a, type: rows, fields: { k: int, x: int, y: string }, rows: [[1, 5, a], [null, 5, b], [1, 5, b], [2, null, null], [null, 6, b], [1, 7, a]] }
    - { name: keyed, type: group, from: a, by: [k], fields: { x: sum(distinct x), y: count(distinct y), big: "count(distinct x) filter (where x > 5)" } }
    - { name: whole, type: sql, from: a, sql: "select count(distinct x) x, count(*) n, count(distinct y) y from a" }
    - { name: rolled, type: sql, from: a, sql: "select y, sum(distinct x) x from a where y is not null group by rollup(y) order by 1" }
    - name: windows
      type: sql
      from: a
      sql: select k, sum(x) over (partition by k) part, count(*) over () n, last(y) over (partition by k, x) y from a order by k, x
  unordered: { keyed: "k int | x bigint | y bigint | big bigint\n1 | 12 | 2 | 1\n2 | NULL | 0 | 0\nNULL | 11 | 1 | 1" }
  rows:
    whole: "x bigint | n bigint | y bigint\n3 | 6 | 2"
    rolled: "y string | x bigint\nNULL | 18\na | 12\nb | 11"
    windows: |
      k int | part bigint | n bigint | y string
      NULL | 11 | 6 | b
      NULL | 11 | 6 | b
      1 | 17 | 6 | b
      1 | 17 | 6 | b
      1 | 17 | 6 | a
      2 | NULL | 6 | NULL

the two zeros of a double are one key:
  steps:
    - { name: l, type: rows, fields: { k: double }, rows: [["-0.0"]] }
    - { name: r, type: rows, fields: { k: double, v: string }, rows: [[0, True]] }
    - { name: j, type: join, from: [l, r], keys: { k: k } }
    - { name: both, type: union, from: [r, j] }
    - { name: sorted, type: sort, from: both, by: [k] }
    - { name: g, type: group, from: both, by: [k], fields: { n: count(*), more: k + 1 } }
    - { name: q, type: sql, from: r, sql: select * from r a join r b on a.k = b.k }
  rows:
    j: "k double | v string\n-0.0 | True"
    sorted: "k double | v string\n0.0 | True\n-0.0 | True"
    g: "k double | n bigint | more double\n0.0 | 2 | 1.0"
    q: "k double | v string | k_2 double | v_2 string\n0.0 | True | 0.0 | True"

a failure after rows are combined says so:
  error-limit: { rows: 9 }
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[0]] }
    - { name: g, type: group, from: a, fields: { share: 1 / sum(n) } }
  problems: [DIVISION_BY_ZERO step g, AFTER_COMBINING]
