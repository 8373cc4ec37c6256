a lookup compares, renames and has defaults:
  before: &prices
    - - { name: a, type: rows, fields: { id: int, least: int, price: int }, rows: [[1, 0, 9], [2, 10, 8], [3, 100, null]] }
      - { name: t, type: table-output, from: a, connection: "sqlite:d.db", table: prices, keys: least, create: {} }
  steps:
    - { name: a, type: rows, fields: { n: double }, rows: [[-1], [9.5], [10], [500]] }
    - name: found
      type: table-lookup
      from: a
      connection: "sqlite:d.db"
      table: prices
      conditions: [{ column: least, is: at-most, value: n }]
      order-by: least desc
      columns: price
      names: each
      defaults: { each: 0 }
  rows: { found: "n double | each bigint\n-1.0 | 0\n9.5 | 9\n10.0 | 8\n500.0 | NULL" }

tables and columns exist in any case of letters:
  before: *prices
  steps:
    - { name: a, type: rows, fields: { t: string, c: string }, rows: [[PRICES, Id], [prices, x], [x, id], [null, id]] }
    - { name: is, type: table-exists, from: a, connection: "sqlite:d.db", table: t, column: c, field: is }
    - { name: only, type: select, from: is, fields: is }
  rows: { only: "is boolean\ntrue\nfalse\nfalse\nfalse" }

a dimension gives the keys that it has:
  before: *prices
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[10], [0], [10]] }
    - { name: keyed, type: dimension, from: a, connection: "sqlite:d.db", table: prices, keys: { least: n }, technical-key: id }
  rows: { keyed: "n int | id bigint\n10 | 2\n0 | 1\n10 | 2" }

a dimension's versions need a history:
  before: *prices
  steps:
    - { name: a, type: rows, fields: { n: int } }
    - { name: keyed, type: dimension, from: a, connection: "sqlite:d.db", table: prices, keys: { least: n }, technical-key: id, versioned: { price: n } }
  problems: [MISSING_SETTING history]

a change needs conditions:
  before: *prices
  steps:
    - { name: a, type: rows, fields: { id: int } }
    - { name: gone, type: table-change, from: a, connection: "sqlite:d.db", table: prices, mode: delete }
  problems: [NO_CONDITIONS]

a change that finds no row fails the run, and undoes the others:
  before: *prices
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[1], [7]] }
    - { name: gone, type: table-change, from: a, connection: "sqlite:d.db", table: prices, mode: delete, conditions: [{ column: id, value: n }] }
  problems: [NO_MATCH field id]
