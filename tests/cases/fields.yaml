a formula for every field comes first, and new fields stand where they are told:
  steps:
    - { name: a, type: rows, fields: { s: string, n: int, two words: string }, rows: [[" x ", 1, " _"]] }
    - {
        name: b,
        type: formula,
        from: a,
        every-field: "if_text(_, trim(_) || '_', _ + 1)",
        after: s,
        fields: { p: n * 2, q: s, n: n + 5 },
      }
  rows:
    b: |
      s string | p int | q string | n int | two words string
      x_ | 4 | x_ | 7 | __

an added field gets a number if its name is taken:
  steps:
    - { name: a, type: rows, fields: { n: int, n_1: int }, rows: [[1, 2]] }
    - { name: b, type: formula, from: a, fields: { n: n_1, m: n }, added: [n, m] }
    - { name: c, type: script, from: a, code: n += 4, fields: { n: int }, added: [n] }
  rows:
    b: "n int | n_1 int | n_2 int | m int\n1 | 2 | 2 | 1"
    c: "n int | n_1 int | n_2 int\n1 | 2 | 5"

a union of leading fields leaves out the further ones:
  steps:
    - { name: a, type: rows, fields: { n: int, more: string }, rows: [[1, x]] }
    - { name: b, type: rows, fields: { n: int }, rows: [[2]] }
    - { name: c, type: union, from: [a, b], mapping: leading }
  rows:
    c: "n int\n1\n2"
  problems: ["FURTHER_FIELD_LEFT_OUT"]

a union of leading fields refuses a wider input that begins otherwise:
  steps:
    - { name: a, type: rows, fields: { more: string, n: int } }
    - { name: b, type: rows, fields: { n: int } }
    - { name: c, type: union, from: [a, b], mapping: leading }
  problems: ["WRONG_FIELD_COUNT"]

a formula for every field names the one that it does not fit:
  steps:
    - { name: a, type: rows, fields: { n: int, day: date }, rows: [[1, "2024-01-31"]] }
    - { name: b, type: formula, from: a, every-field: _ * 2 }
  problems: ["WRONG_OPERANDS field day"]

select keeps the other fields in the order of their names:
  steps:
    - { name: a, type: rows, fields: { z: int, m: int, b: int, k: int }, rows: [[1, 2, 3, 4]] }
    - { name: b, type: select, from: a, fields: [m], others-sorted: true, drop: [k], rename: { m: first } }
  rows:
    b: "first int | b int | z int\n2 | 3 | 1"

a lenient script cuts fractions, and a field takes a variable of another name:
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[3], [-3]] }
    - {
        name: b,
        type: script,
        from: a,
        lenient: true,
        code: "n = n / 2; var at = 1000",
        fields: { half: int, at: timestamp },
        variables: { half: "n" },
      }
  rows:
    b: |
      n int | half int | at timestamp
      3 | 1 | 1970-01-01 08:00:01
      -3 | -1 | 1970-01-01 08:00:01

the objects of fields change them in place:
  steps:
    - {
        name: a,
        type: rows,
        fields: { s: string, d: "decimal(30,2)", day: date },
        rows: [[" a.b ", "1234567890123456789.01", "2024-02-10"], [null, null, null]],
      }
    - name: b
      type: script
      from: a
      field-objects: true
      code: |
        var last = day.Clone().last_day().dat2str("dd"), parts = s.trim().isNull() ? 0 : s.getString().split("\\.").length;
        if (d.isNull()) d.setValue(1.5);
      fields: { last: int, parts: int }
  rows:
    b: |
      s string | d decimal(30,2) | day date | last int | parts int
      a.b | 1234567890123456789.01 | 2024-02-10 | 29 | 2
      NULL | 1.50 | NULL | NULL | 0
