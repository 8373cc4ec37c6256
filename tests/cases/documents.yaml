json paths line up by object, keep every digit, and follow the incoming fields:
  steps:
    - name: a
      type: rows
      fields: { n: int, doc: string }
      rows:
        - [1, '{"shop": "x", "items": [{"id": 12345678901234567890123, "tags": [1, 2]}, {}, {"price": 1.10}]}']
        - [2, '{"items": []}']
        - [3, null]
    - name: b
      type: parse-json
      from: a
      text-field: doc
      fields: { shop: "", id: "$.items[*].id", price: "$.items.[*].price", tags: "items[*]['tags']" }
      types: { price: "decimal(5,2)" }
    - { name: c, type: select, from: b, drop: [doc] }
  rows:
    c: |
      n int | shop string | id string | price decimal(5,2) | tags string
      1 | x | 12345678901234567890123 | NULL | [1,2]
      1 | x | NULL | 1.10 | NULL
      2 | NULL | NULL | NULL | NULL
      3 | NULL | NULL | NULL | NULL

json paths filter, slice and search:
  files: { in.json: '{"a": [{"k": 1, "v": "p"}, {"k": 7, "v": "q", "b": {"v": "r"}}, {"k": 9, "v": "s"}]}' }
  steps:
    - { name: filtered, type: parse-json, path: in.json, rows: "$.a[?(@.k > 5)]", fields: { v: "", inner: b.v }, file-field: file }
    - { name: sliced, type: parse-json, path: in.json, fields: { v: "$.a[-2:].v", first: "$.a[0].k" } }
    - { name: deep, type: parse-json, path: in.json, fields: { k: $..k, v: $..v } }
    - { name: closed, type: parse-json, path: in.json, fields: { b: $..b.v, k: "$..[1].k" }, close-gaps: true }
  rows:
    filtered: |
      v string | inner string | file string
      q | r | in.json
      s | NULL | in.json
    sliced: |
      v string | first string
      q | 1
      s | 1
    deep: |
      k string | v string
      1 | p
      7 | q
      NULL | r
      9 | s
    closed: |
      b string | k string
      r | 7

a document that cannot be read is a bad row, and gives no part of its rows:
  files: { good.json: '{"a": [5]}' }
  steps:
    - name: texts
      type: rows
      fields: { doc: string }
      rows: [['{"a": [1, 2], "b": [3]}'], ['{"a": [1,'], ['{"b": [1]}'], ['{"a": [4, "x"], "b": [5, 6]}']]
    - { name: json, type: parse-json, from: texts, text-field: doc, fields: { a: "a[*]", b: "b[*]" }, types: { a: int }, required: true }
    - { name: why, type: select, from: json.errors, fields: [error_code, error_field] }
    - { name: markup, type: rows, fields: { doc: string }, rows: [["<a><b>1</b><b>2</a>"], ["<a><b>3</b></a>"]] }
    - { name: xml, type: xml-input, from: markup, text-field: doc, rows: /a/b, fields: { b: . } }
    - { name: bad_xml, type: select, from: xml.errors, fields: [error_code] }
    - { name: names, type: rows, fields: { file: string }, rows: [[gone.json], [good.json]] }
    - { name: named, type: parse-json, from: names, path-field: file, fields: { a: "a[0]" } }
    - { name: bad_names, type: select, from: named.errors, fields: [file, error_code] }
  rows:
    why: |
      error_code string | error_field string
      UNEVEN_PATHS | doc
      MALFORMED_JSON | doc
      PATH_FINDS_NOTHING | doc
      NOT_OF_TYPE | a
    xml: |
      doc string | b string
      <a><b>3</b></a> | 3
    named: |
      file string | a string
      good.json | 5
    bad_names: |
      file string | error_code string
      gone.json | CANNOT_READ
  counts: { json: [4, 1, 4] }

malformed json in a file gives its position:
  files: { in.json: "{\n \"a\": [1,\n  2 3]}" }
  steps: [{ name: a, type: parse-json, path: in.json, fields: { a: "a[*]" } }]
  problems: [MALFORMED_JSON line 3 column 5]

wrong settings of document steps are found by the check:
  files: { in.xml: <a/> }
  steps:
    - { name: a, type: rows, fields: { a b: int }, rows: [[1]] }
    - { name: b, type: parse-json, from: a, text-field: a b, fields: { x: $.a.length() } }
    - { name: c, type: xml-input, path: in.xml, rows: "/a[", fields: { x: . } }
    - { name: d, type: xml-input, from: a, path: in.xml, rows: /a, fields: { x: . } }
    - { name: e, type: xml-output, from: a, path: out.xml }
    - { name: f, type: excel-output, from: a, path: out.xls }
    - { name: g, type: excel-input, path: in.xml }
    - { name: h, type: yaml-input, path: in.xml, fields: { x: "" }, typo: 1 }
  problems:
    - NOT_A_JSON_PATH fields/x
    - NOT_AN_XPATH setting rows
    - ONE_SOURCE_NEEDED step d
    - BAD_XML_NAME `a b`
    - NOT_XLSX step f
    - NOT_A_WORKBOOK in.xml
    - UNKNOWN_SETTING typo

rows become json in a field or under a key of a file:
  steps:
    - { name: a, type: rows, fields: { n: int, day: date }, rows: [[1, 2024-01-31], [2, null], [3, 2024-02-01]] }
    - { name: each, type: to-json, from: a, field: json, time-mask: dd/MM }
    - { name: pairs, type: to-json, from: a, field: json, values: { a.b: n * 2 }, gather: 2, key: data }
    - { name: file, type: json-output, from: a, path: out.json, form: array, key: data, time-mask: yyyy }
  rows:
    each: |
      n int | day date | json string
      1 | 2024-01-31 | {"n":1,"day":"31/01"}
      2 | NULL | {"n":2,"day":null}
      3 | 2024-02-01 | {"n":3,"day":"01/02"}
    pairs: |
      n int | day date | json string
      2 | NULL | {"data":[{"a.b":2},{"a.b":4}]}
      NULL | NULL | {"data":[{"a.b":6}]}
  written:
    out.json: |
      {"data":[
      {"n":1,"day":"2024"},
      {"n":2,"day":null},
      {"n":3,"day":"2024"}
      ]}

yaml gives a row for each document and item, with numbers as they are written:
  files:
    in.yaml: |
      # two documents
      ---
      base: &base { city: 北京 }
      name: 007
      home: *base
      tags: [a, b]
      ---
      - { name: 1.10 }
      - plain
  steps:
    - { name: a, type: yaml-input, path: in.yaml, fields: { name: "", city: home.city, tags: "" } }
    - { name: b, type: yaml-input, path: in.yaml, rows: "$[?(@.tags)]", fields: { name: "", tag: tags }, unnest: true }
  rows:
    a: |
      name string | city string | tags string
      007 | 北京 | ["a","b"]
      1.10 | NULL | NULL
      plain | NULL | NULL
    b: |
      name string | tag string
      007 | a
      007 | b

xml gives the same rows streamed and whole:
  files:
    in.xml: |
      <?xml version="1.0"?>
      <!DOCTYPE shop SYSTEM "absent.dtd">
      <shop xmlns="urn:a" xmlns:p="urn:p">
        <day on="1"><item p:id="7"><name>A &amp; <![CDATA[<B>]]>&#x4e2d;</name><name>second</name></item></day>
        <other><item p:id="0"/></other>
        <day on="2"><item p:id="8"><name/></item><item p:id="x"/><item><p:note>n</p:note></item></day>
      </shop>
  steps:
    - { name: a, type: xml-input, path: in.xml, rows: /shop/day/item, fields: &fields { day: ../@on, id: "@p:id", name: "", note: p:note }, types: { id: int }, markup: [note] }
    - { name: b, type: xml-input, path: in.xml, rows: //day/item, fields: *fields, types: { id: int }, markup: [note] }
    - { name: bad_a, type: select, from: a.errors, fields: [id, error_line] }
    - { name: bad_b, type: select, from: b.errors, fields: [id, error_line] }
    - { name: c, type: xml-input, path: in.xml, rows: shop/day, fields: { day: "@on", count: "count(/shop/day[@on = $day]/item)" } }
  rows:
    a: &items |
      day string | id int | name string | note string
      1 | 7 | A & <B>中 | NULL
      2 | 8 |  | NULL
      2 | NULL | NULL | <p:note xmlns="urn:a" xmlns:p="urn:p">n</p:note>
    b: *items
    bad_a: &bad |
      id string | error_line bigint
      x | 6
    bad_b: *bad
    c: |
      day string | count string
      1 | 1
      2 | 3

xml in the encoding that it declares:
  files: { in.xml: { hex: "3c 3f 78 6d 6c 20 76 65 72 73 69 6f 6e 3d 27 31 2e 30 27 20 65 6e 63 6f 64 69 6e 67 3d 27 47 42 4b 27 3f 3e 3c 61 3e d6 d0 3c 2f 61 3e" } }
  steps: [{ name: a, type: xml-input, path: in.xml, rows: a, fields: { text: . } }]
  rows:
    a: |
      text string
      中

an xml entity of the document's own is never expanded:
  files:
    secret.txt: hidden
    in.xml: "<!DOCTYPE a [<!ENTITY e SYSTEM 'secret.txt'>]>\n<a>&e;</a>"
  steps: [{ name: a, type: xml-input, path: in.xml, rows: a, fields: { text: . } }]
  problems: ["MALFORMED_XML line 2, column 4: &e;"]

xml as events:
  files: { in.xml: "<a xmlns:p='u'>\n <p:b k='1'> x </p:b>\n</a>" }
  steps:
    - name: a
      type: xml-events
      path: in.xml
      trim: true
      fields: { event: event, name: name, value: value, path: path, id: id, parent: parent-id, line: line }
  rows:
    a: |
      event string | name string | value string | path string | id bigint | parent bigint | line bigint
      START_DOCUMENT | NULL | NULL |  | 0 | NULL | 1
      START_ELEMENT | a | NULL | /a | 1 | 0 | 1
      START_ELEMENT | b | NULL | /a/b | 2 | 1 | 2
      ATTRIBUTE | k | 1 | /a/b | 2 | 1 | 2
      CHARACTERS | b | x | /a/b | 2 | 1 | 2
      END_ELEMENT | b | NULL | /a/b | 2 | 1 | 2
      END_ELEMENT | a | NULL | /a | 1 | 0 | 3
      END_DOCUMENT | NULL | NULL |  | 0 | NULL | 3

rows become xml, and text stays text:
  steps:
    - { name: a, type: rows, fields: { n: int, s: string }, rows: [[1, '<&"'], [null, null], [3, "\u0001"]] }
    - { name: b, type: xml-output, from: a, path: out.xml, namespace: "urn:x" }
    - { name: bad_b, type: select, from: b.errors, fields: [error_code] }
    - { name: c, type: to-xml, from: a, field: xml, row: r, values: { "@s": s, in/n: n, in/@k: n + 1, .: "'t'" }, omit-nulls: true }
    - { name: bad_c, type: select, from: c.errors, fields: [error_code] }
  rows:
    c: |
      n int | s string | xml string
      1 | <&" | <r s="&lt;&amp;&quot;"><in k="2"><n>1</n></in>t</r>
      NULL | NULL | <r>t</r>
    bad_c: |
      error_code string
      NOT_AN_XML_CHARACTER
  written:
    out.xml: |
      <?xml version="1.0" encoding="UTF-8"?>
      <rows xmlns="urn:x">
      <row><n>1</n><s>&lt;&amp;"</s></row>
      <row><n/><s/></row>
      </rows>
