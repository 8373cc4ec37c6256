# Jobs for wide.py: Samovar's `steps`, and the `sql` that does the same in DuckDB.

inputs:
  items.parquet:
    sql: >-
      from read_csv('@lineitem.csv', types = {l_quantity: 'decimal(15,2)', l_extendedprice: 'decimal(15,2)',
      l_discount: 'decimal(15,2)', l_tax: 'decimal(15,2)'})
    options: format parquet
  orders.parquet: { sql: "from read_csv('@orders.csv', types = {o_totalprice: 'decimal(15,2)'})", options: format parquet }
  orders.json: { sql: "from '@orders.parquet'", options: format json }
  packed.csv.gz: { sql: "from '@orders.parquet'", options: "format csv, compression gzip" }
  wide.csv:
    sql: >-
      from (pivot (select o_orderkey, i, case i % 3 when 0 then (hash(o_orderkey, i) % 100000)::text
      when 1 then ((hash(o_orderkey, i) % 100000) / 100)::decimal(9,2)::text else 'w' || hash(o_orderkey, i) % 500 end as v
      from (from '@orders.parquet' limit 10%), range(299) t(i)) on 'c' || lpad(i::text, 3, '0') using first(v) group by o_orderkey)
  chinese-utf8.csv:
    sql: >-
      select o_orderkey, o_orderdate, translate(repeat(o_comment, 5), 'abcdefghijklmnopqrstuvwxyz ', '数据仓库加载任务成功失败订单客户金额日期地址备注说明，') as remark
      from (from '@orders.parquet' limit 40%)
  chinese-gbk.csv: { sql: "from '@chinese-utf8.csv'", encoding: gbk }
  breaks.csv:
    sql: select * replace (replace(replace(o_comment, '. ', '.' || chr(10)), 'the', '"the"') as o_comment) from '@orders.parquet'
  sparse.csv:
    sql: select l_orderkey, if(hash(l_orderkey, l_linenumber) % 20 = 0, columns(* exclude (l_orderkey)), null) from '@items.parquet'
  small-files:
    sql: select *, o_orderkey // 600 as part from '@orders.parquet' order by o_orderkey
    options: format csv, partition_by (part)
  shops.csv: { sql: "select *, o_custkey % 5000 as shop from '@orders.parquet'" }
  dirty.csv:
    sql: select * replace (if(hash(l_orderkey, l_linenumber) % 100 = 0, 'n/a', l_partkey::text) as l_partkey) from '@items.parquet'
  skewed.parquet:
    sql: select * replace (if(l_partkey % 10 = 0, l_orderkey, 1) as l_orderkey) from '@items.parquet'
    options: format parquet

defaults:
  shapes:
    after: [{ type: hive-output, table: ods.landed, create: {} }]
    output: warehouse/ods.db/landed/*.parquet
  files:
    output: out.parquet
    after: [{ type: parquet-output, path: out.parquet }]
  steps:
    before: [{ name: items, type: parquet-input, path: "@items.parquet" }]
    after: [{ type: parquet-output, path: out.parquet }]
    tables: { items: "@items.parquet", orders: "@orders.parquet" }
    output: out.parquet

shapes:
  300-columns: { steps: [{ type: csv-input, path: "@wide.csv" }], sql: "from '@wide.csv'" }
  # DuckDB reads GBK only with an extension that it downloads, so it gets the same text in UTF-8.
  gbk:
    steps: [{ type: csv-input, path: "@chinese-gbk.csv", encoding: gbk }]
    sql: from '@chinese-utf8.csv'
  line-breaks: { steps: [{ type: csv-input, path: "@breaks.csv" }], sql: "from '@breaks.csv'" }
  mostly-null: { steps: [{ type: csv-input, path: "@sparse.csv" }], sql: "from '@sparse.csv'" }
  10000-files:
    steps: [{ type: csv-input, path: "@small-files/*/*.csv" }]
    sql: from read_csv('@small-files/*/*.csv', hive_partitioning = false)
  5000-partitions:
    steps: [{ type: csv-input, path: "@shops.csv" }]
    after: [{ type: hive-output, table: ods.landed, create: {}, partition: shop }]
    output: warehouse/ods.db/landed/*/*.parquet
    sql: from '@shops.csv'
    options: format parquet, partition_by (shop)
  bad-rows:
    steps: [{ type: csv-input, path: "@dirty.csv", fields: { l_partkey: bigint } }]
    controls: { dirty: {}, error-limit: { percent: 2 } }
    sql: "from read_csv('@dirty.csv', types = {l_partkey: 'bigint'}, store_rejects = true)"

files:
  parquet: { steps: [{ type: parquet-input, path: "@items.parquet" }], sql: "from '@items.parquet'" }
  gzip: { steps: [{ type: csv-input, path: "@packed.csv.gz" }], sql: "from '@packed.csv.gz'" }
  from-json: { steps: [{ type: json-input, path: "@orders.json" }], sql: "from '@orders.json'" }
  from-text:
    steps:
      - type: text-input
        path: "@orders.csv"
        header-lines: 1
        fields:
          { o_orderkey: bigint, o_custkey: bigint, o_orderstatus: string, o_totalprice: "decimal(15,2)", o_orderdate: date,
            o_orderpriority: string, o_clerk: string, o_shippriority: int, o_comment: string }
    sql: from '@orders.csv'
  to-csv:
    steps: [{ type: parquet-input, path: "@items.parquet" }]
    after: [{ type: csv-output, path: out.csv }]
    output: out.csv
    sql: from '@items.parquet'
  to-text:
    steps: [{ type: parquet-input, path: "@items.parquet" }]
    after: [{ type: text-output, path: out.csv }]
    output: out.csv
    sql: from '@items.parquet'
  to-json:
    steps: [{ type: parquet-input, path: "@orders.parquet" }]
    after: [{ type: json-output, path: out.json }]
    output: out.json
    sql: from '@orders.parquet'

steps:
  filter:
    steps: [{ type: filter, condition: "l_comment like '%final%' and l_shipmode in ('AIR', 'MAIL')" }]
    sql: from items where l_comment like '%final%' and l_shipmode in ('AIR', 'MAIL')
  strings:
    steps:
      - type: formula
        fields: { a: upper(trim(l_comment)), b: "concat(l_shipmode, '-', substring(l_comment, 3, 8))", c: "replace(l_comment, 'the', 'a')", d: "lpad(l_shipmode, 10, '0')" }
      - { type: select, fields: [a, b, c, d] }
    sql: >-
      select upper(trim(l_comment)) a, concat(l_shipmode, '-', substring(l_comment, 3, 8)) b, replace(l_comment, 'the', 'a') c,
      lpad(l_shipmode, 10, '0') d from items
  patterns:
    steps:
      - { type: formula, fields: { a: "regexp_extract(l_comment, '([a-z]+)ly', 1)", b: "regexp_replace(l_comment, '[.,;]+', '')" } }
      - { type: select, fields: [a, b] }
    sql: select regexp_extract(l_comment, '([a-z]+)ly', 1) a, regexp_replace(l_comment, '[.,;]+', '', 'g') b from items
  dates:
    steps:
      - type: formula
        fields: { a: "datediff(l_receiptdate, l_shipdate)", b: "add_months(l_shipdate, 3)", c: "to_date(date_format(l_shipdate, 'dd/MM/yyyy'), 'dd/MM/yyyy')", d: year(l_commitdate) }
      - { type: select, fields: [a, b, c, d] }
    sql: >-
      select l_receiptdate - l_shipdate a, (l_shipdate + interval 3 month)::date b,
      strptime(strftime(l_shipdate, '%d/%m/%Y'), '%d/%m/%Y')::date c, year(l_commitdate) d from items
  numbers:
    steps:
      - type: formula
        fields: { a: "round(l_extendedprice * (1 - l_discount) * (1 + l_tax), 2)", b: "case when l_quantity > 25 then l_partkey % 7 else l_suppkey + 1 end", c: "round(l_extendedprice / l_quantity, 2)" }
      - { type: select, fields: [a, b, c] }
    sql: >-
      select round(l_extendedprice::decimal(18,2) * (1 - l_discount)::decimal(4,2) * (1 + l_tax)::decimal(4,2), 2) a,
      case when l_quantity > 25 then l_partkey % 7 else l_suppkey + 1 end b, round(l_extendedprice / l_quantity, 2) c from items
  select:
    steps: [{ type: select, fields: [l_orderkey, l_extendedprice, l_shipdate, l_tax], cast: { l_orderkey: string, l_extendedprice: string, l_shipdate: string, l_tax: double } }]
    sql: select l_orderkey::text l_orderkey, l_extendedprice::text l_extendedprice, l_shipdate::text l_shipdate, l_tax::double l_tax from items
  mask:
    steps: [{ type: mask, fields: { l_returnflag: name, l_shipmode: name } }, { type: select, fields: [l_returnflag, l_shipmode] }]
    sql: select '*' l_returnflag, l_shipmode[1] || regexp_replace(l_shipmode[2:], '\w', '*', 'g') l_shipmode from items
  validate:
    steps:
      - { type: validate, rules: [{ field: l_quantity, condition: l_quantity between 1 and 50 }, { field: l_comment, condition: length(l_comment) > 5 }] }
      - { type: select, fields: [l_orderkey] }
    sql: select l_orderkey from items where l_quantity between 1 and 50 and length(l_comment) > 5
  sort:
    steps: [{ type: sort, by: [l_shipdate, l_extendedprice desc] }]
    sql: from items order by l_shipdate, l_extendedprice desc
  few-groups:
    steps: [{ type: group, by: [l_returnflag, l_linestatus], fields: { a: sum(l_quantity), b: max(l_shipdate), c: count(*) } }]
    sql: select l_returnflag, l_linestatus, sum(l_quantity) a, max(l_shipdate) b, count(*) c from items group by all
  many-groups:
    steps: [{ type: group, by: [l_partkey, l_shipmode], fields: { a: sum(l_quantity), b: min(l_comment) } }]
    sql: select l_partkey, l_shipmode, sum(l_quantity) a, min(l_comment) b from items group by all
  ordered-groups:
    steps: [{ type: group, by: [l_suppkey], fields: { a: first(l_comment), b: last(l_shipdate) } }]
    sql: >-
      select l_suppkey, arg_min(l_comment, file_row_number) a, arg_max(l_shipdate, file_row_number) b
      from read_parquet('@items.parquet', file_row_number = true) group by all
  distinct-counts:
    steps: [{ type: group, by: [l_shipmode], fields: { a: count(distinct l_partkey), b: count(distinct l_orderkey) } }]
    sql: select l_shipmode, count(distinct l_partkey) a, count(distinct l_orderkey) b from items group by all
  unique:
    steps: [{ type: unique, by: [l_partkey, l_shipdate] }, { type: select, fields: [l_partkey, l_shipdate] }]
    sql: select distinct l_partkey, l_shipdate from items
  join:
    steps:
      - { name: orders, type: parquet-input, path: "@orders.parquet" }
      - { type: join, from: [items, orders], kind: left, keys: { l_orderkey: o_orderkey } }
      - { type: select, fields: [l_partkey, l_extendedprice, o_orderdate, o_clerk] }
    sql: select l_partkey, l_extendedprice, o_orderdate, o_clerk from items left join orders on l_orderkey = o_orderkey
  ordered-join:
    steps:
      - { name: orders, type: parquet-input, path: "@orders.parquet" }
      - { type: join, from: [items, orders], kind: left, keys: { l_orderkey: o_orderkey }, keep-order: true }
      - { type: select, fields: [l_partkey, l_extendedprice, o_orderdate, o_clerk] }
    sql: >-
      select l_partkey, l_extendedprice, o_orderdate, o_clerk from read_parquet('@items.parquet', file_row_number = true)
      left join orders on l_orderkey = o_orderkey order by file_row_number
  skewed-keys:
    before: [{ name: items, type: parquet-input, path: "@skewed.parquet" }]
    steps:
      - { name: orders, type: parquet-input, path: "@orders.parquet" }
      - { type: join, from: [items, orders], keys: { l_orderkey: o_orderkey } }
      - { type: group, by: [o_custkey], fields: { a: sum(l_extendedprice) } }
    sql: select o_custkey, sum(l_extendedprice) a from '@skewed.parquet' join orders on l_orderkey = o_orderkey group by all
  ranks:
    steps: [{ type: sql, sql: &ranks "select l_orderkey, row_number() over (partition by l_partkey order by l_orderkey, l_linenumber) a from items" }]
    sql: *ranks
  running-totals:
    steps:
      - type: sql
        sql: &running >-
          select sum(l_quantity) over (partition by l_suppkey order by l_orderkey, l_linenumber rows unbounded preceding) a,
          lag(l_shipdate) over (partition by l_suppkey order by l_orderkey, l_linenumber) b from items
    sql: *running
  shares:
    steps: [{ type: sql, sql: &shares "select l_quantity, sum(l_quantity) over (partition by l_orderkey) a from items" }]
    sql: *shares
  union:
    steps: [{ name: more, type: parquet-input, path: "@skewed.parquet" }, { type: union, from: [items, more] }, { type: select, fields: [l_orderkey, l_shipmode] }]
    sql: select l_orderkey, l_shipmode from (from items union all from '@skewed.parquet')
  compare:
    before: [{ name: old, type: parquet-input, path: "@orders.parquet" }]
    steps:
      - { type: filter, condition: o_orderkey % 10 > 0 }
      - { name: new, type: formula, fields: { o_totalprice: "if(o_custkey % 10 = 0, 0, o_totalprice)" } }
      - { type: compare, from: [old, new], keys: [o_orderkey], values: [o_totalprice] }
      - { type: select, fields: [o_orderkey, flag] }
    sql: >-
      with changed as (select o_orderkey, if(o_custkey % 10 = 0, 0, o_totalprice) price from orders where o_orderkey % 10 > 0)
      select o_orderkey, case when price is null then 'deleted' when price = o_totalprice then 'identical' else 'changed' end flag
      from (select *, row_number() over (partition by o_orderkey) turn from orders)
      full join (select *, row_number() over (partition by o_orderkey) turn from changed) using (o_orderkey, turn) order by 1, turn
  unpivot:
    steps:
      - { type: unpivot, fields: { l_discount: discount, l_tax: tax }, key: kind, values: [rate] }
      - { type: select, fields: [l_orderkey, kind, rate] }
    sql: select l_orderkey, kind, rate from items unpivot (rate for kind in (l_discount as discount, l_tax as tax))
  split-rows:
    steps: [{ type: split-rows, value: l_shipinstruct, delimiter: " ", into: word }, { type: select, fields: [l_orderkey, word] }]
    sql: select l_orderkey, unnest(split(l_shipinstruct, ' ')) word from items
  repeat-rows:
    steps: [{ type: repeat-rows, times: l_linenumber, number: copy }, { type: select, fields: [l_orderkey, copy] }]
    sql: select l_orderkey, unnest(generate_series(1, l_linenumber)) "copy" from items
  sequence:
    steps: [{ type: sequence }, { type: select, fields: [row, l_orderkey] }]
    sql: select row_number() over () "row", l_orderkey from items
  to-json:
    steps: [{ type: to-json, field: json, values: { id: l_orderkey, day: l_shipdate, note: l_comment } }, { type: select, fields: [json] }]
    sql: "select to_json({id: l_orderkey, day: l_shipdate, note: l_comment})::text json from items"
  parse-json:
    before: [{ type: text-input, path: "@orders.json", delimiter: "\\u0001", quote: "", fields: { line: string } }]
    steps:
      - { type: parse-json, text-field: line, fields: { a: o_custkey, b: o_clerk }, types: { a: bigint } }
      - { type: select, fields: [a, b] }
    sql: select (json ->> 'o_custkey')::bigint a, json ->> 'o_clerk' b from read_ndjson_objects('@orders.json')
