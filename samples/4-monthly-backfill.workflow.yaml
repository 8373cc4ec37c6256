version: 1
description: Copies three years of orders from a database to Hive, month by month. After a crash, Resume goes on where it stopped.
parameters:
  source: { default: "sqlite:out/shop.db" }
actions:
  - name: shop
    type: pipeline
    label: Make the sample database
    run: backfill/shop.pipeline.yaml
  - name: months
    type: loop
    after: shop
    each:
      time-span: { start: 2021-04-01, end: 2024-04-01, step: 1 month }
    run: backfill/month.pipeline.yaml
