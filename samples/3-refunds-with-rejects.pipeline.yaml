version: 1
description: Loads a file that has three bad rows, and keeps those with their reasons.
steps:
  - name: refunds
    type: csv-input
    path: data/refunds.csv
    fields:
      refunded_on: { type: date, mask: dd/MM/yyyy }
      amount: { type: "decimal(12,2)", mask: "#,##0.00" }
  - name: warehouse
    type: hive-output
    from: refunds
    table: ods.refunds
    create: { format: parquet }
    partition: dt=${bizdate}
    load: overwrite
  - name: rejects
    type: csv-output
    from: refunds.errors
    path: out/rejected-refunds.csv
