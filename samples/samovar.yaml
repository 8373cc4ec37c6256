version: 1
name: Samples
time-zone: Asia/Shanghai
variables:
  hbase_url: hbase://localhost:2181
  kafka_url: kafka://localhost:9092
connections:
  shop: { url: "sqlite:out/shop.db" }
  hbase: { url: "${hbase_url}" }
  bus: { url: "${kafka_url}" }
