unique leaves out repeats, of any row or of the one before:
  steps:
    - { name: a, type: rows, fields: { k: string, x: double }, rows: [[a, 0.0], [a, -0.0], [null, 1], [null, 2], [A, 3], [a, 0]] }
    - { name: all, type: unique, from: a }
    - { name: runs, type: unique, from: a, by: [lower(k)], neighbours: true, count: n }
    - { name: strict, type: unique, from: a, by: [k], reject: true, reason: seen before }
    - { name: bad, type: select, from: strict.errors, fields: [k, error_reason, error_line] }
  rows:
    all: "k string | x double\na | 0.0\nNULL | 1.0\nNULL | 2.0\nA | 3.0"
    runs: "k string | x double | n bigint\na | 0.0 | 2\nNULL | 1.0 | 2\nA | 3.0 | 2"
    bad: "k string | error_reason string | error_line bigint\na | seen before | 2\nNULL | seen before | 4\na | seen before | 6"
  counts: { strict: [6, 3, 3] }

unique counts only neighbours:
  steps:
    - &one { name: a, type: rows, fields: { n: int }, rows: [[1]] }
    - { name: b, type: unique, from: a, count: c }
  problems: [COUNT_NEEDS_NEIGHBOURS]

a group keeps its first, its last or all rows, and pivots:
  steps:
    - { name: a, type: rows, fields: { k: string, m: int, x: int }, rows: [[b, 1, 10], [null, 1, 5], [b, 2, null], [null, 1, 6]] }
    - { name: first, type: group, from: a, by: [k], keep: first-row, keep-order: true }
    - { name: last, type: group, from: a, by: [k], keep: last-row, keep-order: true, fields: { m: sum(x) filter (where m = 1) } }
    - { name: all, type: group, from: a, by: [k], keep: all-rows, fields: { n: count(distinct m) } }
    - { name: whole, type: group, from: a, keep: all-rows, fields: { x: sum(x) } }
    - { name: none, type: filter, from: a, condition: m > 9 }
    - { name: of_none, type: group, from: none, keep: last-row }
  rows:
    first: "k string | m int | x int\nb | 1 | 10\nNULL | 1 | 5"
    last: "k string | x int | m bigint\nb | NULL | 10\nNULL | 6 | 11"
    all: "k string | m int | x int | n bigint\nb | 1 | 10 | 2\nNULL | 1 | 5 | 1\nb | 2 | NULL | 2\nNULL | 1 | 6 | 1"
    whole: "k string | m int | x bigint\nb | 1 | 21\nNULL | 1 | 21\nb | 2 | 21\nNULL | 1 | 21"
    of_none: "k string | m int | x int"

a join matches NULLs, keeps all fields, or pairs all rows:
  steps:
    - { name: l, type: rows, fields: { k: int }, rows: [[2], [null], [1]] }
    - { name: r, type: rows, fields: { K: int, k_1: string }, rows: [[null, n], [2, b], [3, c]] }
    - { name: nulls, type: join, from: [l, r], keys: { k: k }, match-nulls: true, all-fields: true, keep-order: true }
    - { name: less, type: join, from: [l, r], kind: cross, condition: k < k_2, keep-order: true }
  rows:
    nulls: "k int | K_1 int | k_1_1 string\n2 | 2 | b\nNULL | NULL | n"
    less: "k int | K_2 int | k_1 string\n2 | 3 | c\n1 | 2 | b\n1 | 3 | c"

a cross join has no keys:
  steps:
    - *one
    - { name: b, type: select, from: a }
    - { name: c, type: join, from: [a, b], kind: cross, keys: { n: n } }
  problems: [CROSS_HAS_KEYS]

unpivot gives a row for each label, in a type that holds all values:
  steps:
    - { name: a, type: rows, fields: { p: int, id: int, q: string, r: date }, rows: [[7, 1, "007", 2024-02-29], [null, 2, null, null]] }
    - { name: b, type: unpivot, from: a, fields: { p: x, q: y, r: x }, key: of, values: [v, day] }
  rows:
    b: |
      id int | of string | v string | day date
      1 | x | 7 | 2024-02-29
      1 | y | 007 | NULL
      2 | x | NULL | NULL
      2 | y | NULL | NULL

unpivot needs a name for each value:
  steps:
    - *one
    - { name: b, type: unpivot, from: a, fields: { n: x }, key: of, values: [v, w] }
  problems: [OTHER_NAME_COUNT]

split-rows loses no row:
  steps:
    - { name: a, type: rows, fields: { s: string }, rows: [["1、、22"], [null], [x]] }
    - { name: text, type: split-rows, from: a, value: s, delimiter: 、, into: s, number: n }
    - { name: list, type: split-rows, from: a, value: "regexp_extract_all(s, '[0-9]+', 0)", into: part }
  rows:
    text: "s string | n bigint\n1 | 1\n | 2\n22 | 3\nNULL | 1\nx | 1"
    list: "s string | part string\n1、、22 | 1\n1、、22 | 22\nNULL | NULL\nx | NULL"

repeat-rows makes a bad row of a count that is none:
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[2], [null], [0], [-1], [3000]] }
    - { name: b, type: repeat-rows, from: a, times: n, number: i }
    - { name: sums, type: group, from: b, by: [n], fields: { total: sum(i) }, keep-order: true }
    - { name: bad, type: select, from: b.errors, fields: [error_value, error_code] }
  rows:
    sums: "n int | total bigint\n2 | 3\n3000 | 4501500"
    bad: "error_value string | error_code string\nNULL | BAD_REPEAT_COUNT\n-1 | BAD_REPEAT_COUNT"

ancestors go up to a parent that has no row:
  steps:
    - { name: a, type: rows, fields: { id: int, up: bigint }, rows: [[3, 2], [2, 9], [1, null]] }
    - &tree { name: b, type: ancestors, from: a, id: id, parent: up, ancestor: above, distance: d }
  rows:
    b: "id int | up bigint | above bigint | d bigint\n3 | 2 | 3 | 0\n3 | 2 | 2 | 1\n3 | 2 | 9 | 2\n2 | 9 | 2 | 0\n2 | 9 | 9 | 1\n1 | NULL | 1 | 0"

ancestors in a circle fail the run:
  steps:
    - { name: a, type: rows, fields: { id: int, up: int }, rows: [[1, null], [2, 3], [3, 2]] }
    - *tree
  problems: ['TREE_TOO_DEEP field id, value "2"']

compare pairs unsorted rows by key, and then in their order:
  steps:
    - { name: old, type: rows, fields: { k: int, v: string }, rows: [[2, b], [1, null], [2, c], [null, n]] }
    - { name: new, type: rows, fields: { V: string, k: bigint }, rows: [[z, 3], [x, 2], [null, 1], [n, null]] }
    - { name: c, type: compare, from: [old, new], keys: [k], values: [v], old: { was: upper(v) }, new: { is_there: "true" } }
  rows:
    c: |
      k bigint | v string | flag string | was string | is_there boolean
      NULL | n | identical | N | true
      1 | NULL | identical | NULL | true
      2 | x | changed | B | true
      2 | c | deleted | C | NULL
      3 | z | new | NULL | true

compare needs the same fields:
  steps:
    - *one
    - { name: b, type: formula, from: a, fields: { more: n } }
    - { name: c, type: compare, from: [a, b], keys: [n] }
  problems: [FIELD_NOT_IN_BOTH `more` is not in `a`]

a sample has its size, or all rows:
  steps:
    - { name: a, type: generate-rows, count: 50 }
    - { name: few, type: sample, from: a, size: 7, seed: 3 }
    - { name: all, type: sample, from: a, size: 99 }
    - { name: kinds, type: group, from: few, fields: { n: count(distinct row), late: max(row) > 7 } }
  rows: { kinds: "n bigint | late boolean\n7 | true" }
  counts: { all: [50, 50, 0] }

if-empty gives a row only for no rows:
  steps:
    - *one
    - { name: some, type: filter, from: a, condition: n = 1 }
    - { name: of_none, type: if-empty, from: some.rest }
    - { name: of_some, type: if-empty, from: some }
    - { name: kept, type: if-empty, from: some, keep-rows: true }
    - { name: later, type: delay, from: kept, wait: 1, unit: milliseconds }
  rows: { of_none: "n int\nNULL", of_some: "n int", later: "n int\n1" }

abort fails the run with its row, and nothing is written:
  steps:
    - { name: a, type: generate-rows, count: 5 }
    - { name: out, type: csv-output, from: a, path: out.csv }
    - { name: stop, type: abort, from: a, after: 3 }
  problems: ['ROW_ABORTS value "row=4"']
