version: 1
description: Passes on one result row, with the first days of 37 months.
steps:
  - name: begin
    type: rows
    fields: { first: string }
    rows: [["2021-04-01"]]
  - name: edges
    type: script
    from: begin
    code: |
      var days = [];
      for (var n = 0; n <= 36; n++) {
        days.push(date2str(dateAdd(str2date(first, "yyyy-MM-dd"), "m", n), "yyyy-MM-dd"));
      }
      var edges = days.join(" ");
    fields: { edges: string }
  - name: result
    type: result-output
    from: edges
