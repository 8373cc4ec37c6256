names of tables, aliases and fields match in any letter case:
  steps:
    - { name: staff, type: rows, fields: { id: int, Team: int }, rows: [[1, 10], [2, 20]] }
    - { name: teams, type: rows, fields: { ID: int, title: string }, rows: [[10, Sales]] }
    - name: joined
      type: sql
      from: [staff, teams]
      sql: with Known as (select * from TEAMS) select S.ID, k.Title as TITLE from Staff s join known K on k.id = s.team
    - { name: one, type: sql, from: [staff, teams], sql: select Teams.* from teams where id > 1 }
  rows:
    joined: "ID int | TITLE string\n1 | Sales"
    one: "ID int | title string\n10 | Sales"

a key of using comes first, from the side that has the row:
  steps:
    - { name: staff, type: rows, fields: { name: string, team: int }, rows: [[Ann, 10], [Bo, 30]] }
    - { name: areas, type: rows, fields: { team: int, title: string }, rows: [[10, Sales], [20, 研发]] }
    - { name: kept, type: sql, from: [staff, areas], sql: select * from staff left join areas using (TEAM) order by 1 }
    - { name: full, type: sql, from: [staff, areas], sql: select team from staff full join areas using (team) }
  rows:
    kept: "team int | name string | title string\n10 | Ann | Sales\n30 | Bo | NULL"
  problems: [JOIN_NEEDS_ON step full]

groups may be written as in Hive:
  steps:
    - { name: a, type: rows, fields: { k: string, j: int }, rows: [[x, 1], [x, 2]] }
    - { name: rolled, type: sql, from: a, sql: "select k, j, count(*) n from a group by k, j with rollup order by 1, 2" }
    - { name: sets, type: sql, from: a, sql: "select k, j, count(*) n from a group by k, j grouping sets ((k), (j)) order by 1, 2" }
    - name: converted
      type: sql
      from: a
      sql: select lpad(j, 2, '0') code, int(grouping(lpad(j, 2, '0'))) total from a group by rollup(lpad(j, 2, '0')) order by 1
  rows:
    converted: "code string | total int\nNULL | 1\n01 | 0\n02 | 0"
    rolled: "k string | j int | n bigint\nNULL | NULL | 2\nx | NULL | 2\nx | 1 | 1\nx | 2 | 1"
    sets: "k string | j int | n bigint\nNULL | 1 | 1\nNULL | 2 | 1\nx | NULL | 2"

the two zeros are one key, and NaN is the largest number:
  steps:
    - { name: a, type: rows, fields: { x: double }, rows: [["0.0"], ["-0.0"], ["-1.0"]] }
    - { name: grouped, type: sql, from: a, sql: "select x, count(*) n from a group by x order by sqrt(x)" }
    - { name: once, type: sql, from: a, sql: select distinct x from a order by x }
    - name: counted
      type: sql
      from: a
      sql: select count(distinct a.x) kinds, count(*) pairs, max(sqrt(a.x)) most from a join a b on a.x = b.x
    - { name: among, type: sql, from: a, sql: select count(*) n from a where x in (select 0) }
  rows:
    grouped: "x double | n bigint\n0.0 | 2\n-1.0 | 1"
    once: "x double\n-1.0\n0.0"
    counted: "kinds bigint | pairs bigint | most double\n2 | 5 | NaN"
    among: "n bigint\n2"

aggregates of a field, of its cast, and of several fields:
  steps:
    - { name: a, type: rows, fields: { id: int, code: string }, rows: [[1, null], [2, "9"], [3, "10"], [4, "9"], [5, null]] }
    - { name: casts, type: sql, from: a, sql: "select max(code) text, max(cast(code as int)) number, first(code, true) known from a" }
    - name: others
      type: group
      from: a
      fields:
        late: count_if(id > 3)
        part: percentile(id, 0.3)
        pairs: count(distinct code, id % 2)
        best: max_by(id, int(code))
    - { name: windowed, type: sql, from: a, sql: "select max_by(id, code) over () from a" }
  rows:
    casts: "text string | number int | known string\n9 | 10 | 9"
    others: "late bigint | part double | pairs bigint | best int\n2 | 2.2 | 2 | 3"
  problems: [NOT_A_WINDOW step windowed]

a range over dates counts days:
  steps:
    - { name: a, type: rows, fields: { day: date }, rows: [[2024-01-01], [2024-01-07], [2024-01-09]] }
    - name: week
      type: sql
      from: a
      sql: select count(*) over (order by day range between 6 preceding and current row) n from a order by day
  rows:
    week: "n bigint\n1\n2\n2"

set operations and subqueries that would lose copies or NULLs are refused:
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [[1], [1], [null]] }
    - { name: less, type: sql, from: a, sql: select n from a minus select 1 }
    - { name: none, type: sql, from: a, sql: select count(*) n from a where not (n + 1 in (select n from a)) }
    - { name: copies, type: sql, from: a, sql: select n from a except all select 1 }
    - { name: either, type: sql, from: a, sql: select n from a where n + 1 not in (select n from a) or n = 5 }
    - { name: constant, type: sql, from: a, sql: select n from a where 2 not in (select n from a) }
  rows:
    less: "n int\nNULL"
    none: "n bigint\n0"
  problems: [COPIES_NOT_COUNTED step copies, IN_QUERY_HERE step either, IN_QUERY_HERE step constant]
