version: 1
description: Needs a broker at `kafka_url` with the topic `orders` of JSON. Streams it into a Hudi table until it is stopped.
actions:
  - name: stream
    type: HudiIngestOnlineJob
    kafkaSrc: bus.orders
    hiveSrc: warehouse.lake.live_orders
    opType: UPSERT
    indexType: BLOOM
    offsetConf: earliest
    groupId: orders-to-hudi
    hudiConfig: hoodie.datasource.write.recordkey.field=order_id
