version: 1
description: Joins the orders with a GBK file of stores, and writes a report for Excel.
parameters:
  since: { default: 2024-01-01, description: The first day to count }
steps:
  - name: orders
    type: csv-input
    path: data/orders.csv
  - name: recent
    type: filter
    from: orders
    condition: status = 'paid' and order_date >= date '${since}'
  - name: stores
    type: csv-input
    path: data/stores.csv
    encoding: gbk
  - name: located
    type: join
    from: [recent, stores]
    kind: left
    keys: { store_id: store_id }
  - name: totals
    type: group
    from: located
    by: [region]
    fields:
      orders: count(*)
      revenue: sum(quantity * unit_price)
  - name: ranked
    type: sort
    from: totals
    by: [revenue desc]
  - name: report
    type: csv-output
    from: ranked
    path: out/sales-${bizdate}.csv
    for-spreadsheet: true
