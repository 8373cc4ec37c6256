version: 1
description: Spreads the sample orders over three years, in a SQLite file.
steps:
  - name: orders
    type: csv-input
    path: data/orders.csv
  - name: spread
    type: formula
    from: orders
    fields:
      order_date: add_months(order_date, -3 * (order_id % 12))
  - name: shop
    type: table-output
    from: spread
    connection: sqlite:out/shop.db
    table: orders
    create: {}
    mode: replace-all
