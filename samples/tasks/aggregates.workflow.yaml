version: 1
description: Sums each store's orders for the first three months of 2024, inside the database.
actions:
  - { name: shop, type: pipeline, run: tasks/shop.pipeline.yaml }
  - name: target
    type: sql
    after: shop
    connection: shop
    sql: create table if not exists monthly (store text, month date, orders integer, packs integer, largest integer, largest_on date)
  - name: totals
    type: SQL_AGGREGATE_QUERY
    after: target
    connection: shop
    items:
      - source-table: orders
        target-table: monthly
        window: calendar-month
        time-field: order_date
        group-fields: [store_id]
        backfill: { from: "2024-01-01 00:00:00", to: "2024-04-01 00:00:00" }
        write: update
        columns:
          - { column: store, source: group-field, field: store_id }
          - { column: month, source: period-start }
          - { column: orders, source: count }
          - { column: packs, source: sum, field: quantity }
          - { column: largest, source: max, field: quantity, extreme-time: largest_on }
