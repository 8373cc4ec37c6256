version: 1
description: Upserts the orders into a Hudi table of the project's warehouse.
actions:
  - name: ingest
    type: HudiIngestionOfflineJob
    tableName: warehouse.lake.orders
    srcDataDir: data/orders.csv
    opType: UPSERT
    hudiConfig: hoodie.datasource.write.recordkey.field=order_id;hoodie.datasource.write.partitionpath.field=store_id
