version: 1
description: Makes the SQLite database that the samples of aggregates and masking read.
steps:
  - { name: orders, type: csv-input, path: data/orders.csv }
  - { name: order_table, type: table-output, from: orders, connection: shop, table: orders, create: {}, mode: upsert, keys: [order_id] }
  - name: customers
    type: rows
    fields: { id: int, name: string, phone: string, id_number: string, email: string }
    rows:
      - [1, 示例甲, "13800000001", "000000199001010011", first@example.com]
      - [2, 示例乙, "13800000002", "00000019920202002X", second@example.com]
  - { name: customer_table, type: table-output, from: customers, connection: shop, table: customers, create: {}, mode: upsert, keys: [id] }
