version: 1
description: Needs an HBase at `hbase_url` with the table `orders` of one family. Loads the orders as HFiles, and counts them.
actions:
  - { name: load, type: HBaseBulkLoad, tableName: hbase.orders, path: data/, fileFilter: ^orders, rowKey: "concat(store_id, '_', order_id)" }
  - { name: count, type: HBaseStatistic, after: load, connection: hbase, tables: [orders] }
