version: 1
description: Incremental masking. Each run takes only the customers after the largest id that the masked table has.
actions:
  - { name: shop, type: pipeline, run: tasks/shop.pipeline.yaml }
  - { name: mask, type: pipeline, after: shop, run: tasks/mask-customers.pipeline.yaml }
  - { name: note, type: Column_Max_Value_Calc, after: mask, tableName: warehouse.ods.customers, columnName: id, filePath: out/marks/ }
