every problem is reported at once:
  steps:
    - { name: a, type: rows, fields: { amount: int, day: date } }
    - { name: typo, type: filter, from: a, condition: amout > 1 }
    - { name: mistyped, type: formula, from: a, fields: { x: day * 2, y: x + 1, z: "${rate} * amount" } }
    - { name: wrong, type: formula, from: a, fields: { x: day * 2, y: x + 1 } }
    - { name: dangling, type: sort, from: nowhere, by: [x], order: up }
    - { name: one, type: select, from: two }
    - { name: two, type: select, from: one }
    - { name: ported, type: select, from: a.rest }
    - { name: lonely, type: join, from: a, keys: { amount: amount } }
    - { name: strange, type: filtr, from: a }
    - { name: bad name, type: select, from: a }
    - { name: typo, type: select, from: a }
  problems:
    - "UNKNOWN_FIELD Did you mean `amount`?"
    - "MISSING_PARAMETER step mistyped, setting fields/z"
    - "WRONG_OPERANDS step wrong, setting fields/x"
    - UNKNOWN_STEP step dangling
    - "UNKNOWN_SETTING `order`"
    - "CYCLE one, two"
    - UNKNOWN_PORT step ported
    - TOO_FEW_INPUTS step lonely
    - "UNKNOWN_STEP_TYPE `filter`?"
    - BAD_STEP_NAME
    - DUPLICATE_STEP

names match in any case unless that is ambiguous:
  steps:
    - { name: 明细, type: rows, fields: { Id: int, ab: int, AB: int }, rows: [[1, 2, 3]] }
    - { name: fine, type: formula, from: 明细, fields: { ID: id + AB } }
    - { name: unclear, type: filter, from: FINE, condition: Ab > 1 }
  rows:
    fine: |
      Id int | ab int | AB int
      4 | 2 | 3
  problems: [AMBIGUOUS_NAME step unclear]

two steps may not write one file:
  steps:
    - { name: a, type: rows, fields: { n: int } }
    - { name: first, type: csv-output, from: a, path: out.csv }
    - { name: second, type: parquet-output, from: a, path: ./new/../out.csv }
  problems: [SAME_TARGET step second]

dates in parameters:
  parameters: { month: { default: "${bizdate - 1 month:yyyy-MM}" }, at: {} }
  given: { at: "2024-01-31 23:00:00" }
  steps:
    - name: a
      type: rows
      fields: { text: string }
      rows: [["${bizdate}"], ["${bizdate+1d}"], ["${bizdate - 1 year}"], ["${month}"], ["${AT + 1M + 2 hours}"], ["$${bizdate}"]]
  rows:
    a: |
      text string
      20240229
      20240301
      20230228
      2024-01
      2024-03-01 01:00:00
      ${bizdate}

a parameter outside quotes is a number or a name:
  given: { n: "-1", field: x, code: "x > 0 or true" }
  steps:
    - { name: a, type: rows, fields: { x: int }, rows: [[1]] }
    - { name: fine, type: formula, from: a, fields: { y: "${field}-${n}", z: "${code:raw}" } }
    - { name: unsafe, type: filter, from: a, condition: "${code}" }
  rows:
    fine: |
      x int | y int | z boolean
      1 | 2 | true
  problems: [UNSAFE_PARAMETER step unsafe]

faults of parameters:
  parameters: { input: { default: a }, loop: { default: "${loop}" } }
  given: { inptu: b }
  steps:
    - { name: a, type: rows, fields: { x: string }, rows: [["${input + 1d}"], ["${loop}"], ["${open"]] }
  problems: ["UNUSED_PARAMETER `input`?", PARAMETER_NOT_A_DATE, CIRCULAR_PARAMETER, BAD_REFERENCE]

a mask in the wrong case is refused:
  given: { bizdate: "20240301" }
  steps:
    - { name: a, type: rows, fields: { x: string }, rows: [["${bizdate:yyyymmdd}"], ["${bizdate:yyyy-MM-dd HH:MM}"], ["${bizdate:yyyyMMDD}"], ["${bizdate:mm:ss}"]] }
  problems: ["BAD_DATE_MASK `mm`", "BAD_DATE_MASK `MM`", "BAD_DATE_MASK `DD`"]

a bizdate that is no date is pointed out:
  given: { bizdate: "20240230" }
  steps: [{ name: a, type: rows, fields: { x: string } }]
  problems: [PARAMETER_NOT_A_DATE 20240230]
