version: 1
description: Loads the paid orders into a Hive table, one partition a month.
steps:
  - name: orders
    type: csv-input
    path: data/orders.csv
  - name: paid
    type: filter
    from: orders
    condition: status = 'paid'
  - name: priced
    type: formula
    from: paid
    fields:
      amount: quantity * unit_price
      month: date_format(order_date, 'yyyyMM')
  - name: warehouse
    type: hive-output
    from: priced
    table: ods.orders
    create: { format: parquet }
    partition: month
    load: overwrite
