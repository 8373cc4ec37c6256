version: 1
description: Masks the customers that are new since the last run. The masking workflow makes their table first.
steps:
  - { name: new, type: table-input, connection: shop, table: customers, incremental: { column: id } }
  - { name: masked, type: mask, from: new, fields: { name: name, phone: phone, id_number: id-number, email: email } }
  - { name: warehouse, type: hive-output, from: masked, table: ods.customers, create: { format: parquet } }
