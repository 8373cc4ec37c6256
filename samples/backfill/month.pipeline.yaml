version: 1
description: Copies one month of orders into its partition.
parameters:
  source: { default: "sqlite:out/shop.db" }
  start: { default: 2024-01-01 }
  end: { default: 2024-02-01 }
steps:
  - name: orders
    type: table-input
    connection: ${source}
    sql: select * from orders where order_date >= '${start:yyyy-MM-dd}' and order_date < '${end:yyyy-MM-dd}'
  - name: warehouse
    type: hive-output
    from: orders
    table: ods.order_history
    create: { format: parquet }
    partition: month=${start:yyyyMM}
    load: overwrite
