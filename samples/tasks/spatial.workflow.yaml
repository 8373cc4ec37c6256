version: 1
description: Imports cities with a GeoMesa converter, and exports those within 400 km of Shanghai as a map.
actions:
  - { name: import, type: STDB_EXPORT_DATALOAD, loadtype: import, table: warehouse.cities, converter: data/cities.conf, files: data/cities.csv }
  - name: export
    type: STDB_EXPORT_DATALOAD
    after: import
    loadtype: export
    table: warehouse.cities
    cql: DWITHIN(geom, POINT(121.47 31.23), 400, kilometers)
    oformat: leaflet
    output: out/near-shanghai
    sortby: adcode
