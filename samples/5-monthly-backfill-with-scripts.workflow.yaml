version: 1
description: The same backfill in Kettle's manner, with a counter, two scripts and a hop that goes back.
parameters:
  source: { default: "sqlite:out/shop.db" }
actions:
  - name: shop
    type: pipeline
    label: Make the sample database
    run: backfill/shop.pipeline.yaml
  - name: list
    type: pipeline
    after: shop
    run: backfill/months.pipeline.yaml
  - name: first
    type: script
    after: list
    code: |
      var edges = previous_result.getRows().get(0).getString("edges", "");
      parent_job.setVariable("edges", edges);
      parent_job.setVariable("size", edges.split(" ").length - 1);
      parent_job.setVariable("i", 0);
      true;
  - name: more
    type: condition
    after: [first, month]
    condition: ${i} < ${size}
  - name: next
    type: script
    after: more
    code: |
      var edges = parent_job.getVariable("edges").split(" ");
      var i = Number(parent_job.getVariable("i"));
      parent_job.setVariable("start", edges[i]);
      parent_job.setVariable("end", edges[i + 1]);
      parent_job.setVariable("i", i + 1);
      true;
  - name: month
    type: pipeline
    after: next
    run: backfill/month.pipeline.yaml
