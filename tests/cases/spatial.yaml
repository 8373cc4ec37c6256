a converter gives features and bad rows:
  files:
    in.csv: "1,北京,116.4,39.9\r\n2,swapped,39.9,116.4\r\n\r\n3,\"a, b\",0,0\r\n"
    c.conf: |
      type = delimited-text
      id-field = "concat('city-', $1)"
      fields = [
        { name = name, transform = "$2" }
        { name = geom, transform = "point($3::double, $4::double)" }
      ]
  steps:
    - { name: a, type: converter-input, path: in.csv, converter: c.conf }
    - { name: b, type: spatial-export, from: a, path: out, file-name: cities }
  error-limit: { rows: 1 }
  problems: ['BAD_GEOMETRY in.csv:2, step a, field geom, value "POINT (39.9 116.4)"', BAD_ROWS_LEFT_OUT]
  written:
    out/cities.csv: |
      id,name:String,*geom:Geometry:srid=4326
      city-1,北京,POINT (116.4 39.9)
      city-3,"a, b",POINT (0 0)

the last feature with an id stays, and a filter finds it:
  before:
    - - { name: a, type: rows, fields: { feature_id: string, n: int, geom: string }, rows: [[a, 1, POINT(1 1)], [b, 2, POINT(2 2)], [c, 3, POINT(9 9)]] }
      - { name: b, type: spatial-output, from: a, table: t, geometries: { geom: Point } }
    - - { name: a, type: rows, fields: { feature_id: string, n: int, geom: string }, rows: [[c, 4, POINT(8 8)], [a, 5, POINT(7 7)], [c, 6, POINT(3 3)]] }
      - { name: b, type: spatial-output, from: a, table: t }
  steps:
    - { name: a, type: spatial-input, table: t, cql: "BBOX(geom, 0, 0, 3, 3) AND n > 1" }
    - { name: b, type: spatial-export, from: a, path: out, file-name: t, format: json, sort-by: n, descending: true }
  written:
    out/t.json: |
      {"type":"FeatureCollection","features":[
      {"type":"Feature","id":"c","geometry":{"type":"Point","coordinates":[3,3]},"properties":{"n":6}},
      {"type":"Feature","id":"b","geometry":{"type":"Point","coordinates":[2,2]},"properties":{"n":2}}
      ]}

spatial steps name what is missing:
  steps:
    - { name: plain, type: rows, fields: { feature_id: string, n: int }, rows: [[a, 1]] }
    - { name: missing, type: spatial-input, table: t }
    - { name: none, type: spatial-output, from: plain, table: t }
    - { name: number, type: spatial-output, from: plain, table: u, geometries: { n: Point } }
    - { name: path, type: spatial-output, from: plain, table: a/b }
  problems: [NO_SPATIAL_TABLE step missing, NO_GEOMETRY step none, NOT_A_GEOMETRY_FIELD step number, BAD_SPATIAL_NAME step path]
