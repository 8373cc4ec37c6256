fixed widths are read with types, gaps and a footer:
  files: { in.txt: "REPORT\n  1Ann  x20240131\n\n 22Bo   x        \nTOTAL 2\n" }
  steps:
    - name: a
      type: text-input
      path: in.txt
      widths: { id: 3, name: 5, day: 8 }
      starts: { day: 10 }
      fields: { id: int, day: { type: date, mask: yyyyMMdd } }
      header-lines: 1
      footer-lines: 1
      details: { line: line, row: row, file: name }
  rows:
    a: |
      id int | name string | day date | line bigint | row bigint | file string
      1 | Ann | 2024-01-31 | 2 | 1 | in.txt
      22 | Bo | NULL | 4 | 2 | in.txt

widths count characters, or bytes of the encoding:
  files: { gbk.txt: { hex: "bc d7 d2 d2 31 0a 61 bc d7 62 32 0a" }, utf8.txt: "甲乙1\nab2\n" }
  steps:
    - { name: bytes, type: text-input, path: gbk.txt, encoding: gbk, in-bytes: true, widths: { s: 4, n: 1 } }
    - { name: characters, type: text-input, path: utf8.txt, widths: { s: 2, n: 1 } }
  rows:
    bytes: "s string | n string\n甲乙 | 1\na甲b | 2"
    characters: "s string | n string\n甲乙 | 1\nab | 2"

a line that does not fit its widths is a bad row:
  files: { in.txt: "ab1\nab\nab1 \nab1x\na甲\nabx\n" }
  steps:
    - { name: a, type: text-input, path: in.txt, in-bytes: true, widths: { s: 2, n: 1 }, fields: { n: int } }
    - { name: bad, type: select, from: a.errors, fields: [error_line, error_value] }
  rows:
    a: "s string | n int\nab | 1\nab | 1"
    bad: "error_line bigint | error_value string\n2 | ab\n4 | ab1x\n5 | a甲\n6 | x"

short and long lines are bad rows unless they are allowed:
  files: { in.txt: "1,\"a,\"\"b\"\n2\n3,c,d\n" }
  steps:
    - { name: loose, type: text-input, path: in.txt, fields: { n: int, s: string }, short-lines: true, long-lines: true }
    - { name: strict, type: text-input, path: in.txt, fields: { n: int, s: string } }
    - { name: bad, type: select, from: strict.errors, fields: [error_value] }
  rows:
    bad: "error_value string\n2\n3,c,d"
    loose: "n int | s string\n1 | a,\"b\n2 | NULL\n3 | c"

lines are chosen by patterns, and fields by each file's header:
  files: { a.txt: "s;n\nx;1\n# y;2\nEND\nz;3\n", b.txt: "n;other\n4;w\nno row\n" }
  steps:
    - { name: a, type: text-input, path: "*.txt", delimiter: ";", fields: { n: int, s: string }, match-header: true, skip: "^#", only: ";", until: ^END$, details: { at: number } }
  rows:
    a: "n int | s string | at bigint\n1 | x | 1\n4 | w | 2"

incoming rows name the files, and get their faults:
  files: { a.txt: "1\nx\ny\n2\n", b.txt: "3\n" }
  steps:
    - { name: names, type: rows, fields: { file: string }, rows: [[b.txt], [gone.txt], [null], [a.txt]] }
    - { name: a, type: text-input, from: names, files: [{ field: file }], fields: { n: int }, details: { row: row } }
    - { name: bad, type: select, from: a.errors, fields: [file, error_value] }
  rows:
    a: "file string | n int | row bigint\nb.txt | 3 | 1\na.txt | 1 | 1\na.txt | 2 | 4"
    bad: "file string | error_value string\ngone.txt | NULL\nNULL | NULL\na.txt | x\na.txt | y"

files and folders are listed by their whole names:
  files: { in/b.txt: "1\n2", in/a.txt.bak: "", in/.c.txt: "", in/sub/a.txt: "1\n", in/sub/no.txt: "" }
  steps:
    - name: files
      type: file-list
      files: [{ path: in, names: '.*\.txt', except: "no.*", subfolders: true }]
      details: { name: name, ext: extension, hidden: hidden, size: size, lines: lines, feeds: line-feeds }
    - { name: folders, type: file-list, files: [{ path: in }], list: folders, details: { name: name, kind: kind, entries: entries } }
    - { name: paths, type: rows, fields: { p: string }, rows: [[in], [in/b.txt], [gone], [""]] }
    - { name: itself, type: file-list, from: paths, files: [{ field: p }], list: itself, details: { there: exists, kind: kind } }
  rows:
    files: |
      name string | ext string | hidden boolean | size bigint | lines bigint | feeds bigint
      .c.txt | txt | true | 0 | 0 | 0
      b.txt | txt | false | 3 | 2 | 1
      a.txt | txt | false | 2 | 1 | 1
    folders: "name string | kind string | entries bigint\nsub | folder | 2"
    itself: "p string | there boolean | kind string\nin | true | folder\nin/b.txt | true | file\ngone | false | NULL\n | false | NULL"

a search that is wrong is found by the check:
  steps:
    - { name: none, type: file-list }
    - { name: pattern, type: file-list, files: [{ path: ., names: "*.txt" }] }
    - { name: field, type: file-content, files: [{ field: f }] }
    - { name: width, type: text-input, files: [{ path: x }], widths: { a: 0 } }
  problems: [NO_FILE_NAMED step none, BAD_NAME_FILTER step pattern, FIELD_NEEDS_INPUT step field, BAD_WIDTH step width]

a file that is missing fails the run unless it is optional:
  steps:
    - { name: optional, type: file-list, files: [{ path: ., names: gone, optional: true }], details: { name: name } }
    - { name: needed, type: file-list, files: [{ path: gone }] }
  rows: { optional: name string }
  problems: [NO_SUCH_FILE step needed]

whole files are read as text or as bytes:
  files: { a.txt: { hex: "bc d7" }, b.txt: "" }
  steps:
    - { name: text, type: file-content, path: "*.txt", encoding: gbk, skip-empty: true, details: { name: name } }
    - { name: bytes, type: file-content, path: a.txt, binary: true, field: b }
    - { name: miscoded, type: file-content, path: a.txt }
  rows:
    text: "content string | name string\n甲 | a.txt"
    bytes: "b binary\nbcd7"
  problems: ["WRONG_ENCODING a.txt:1"]

properties and INI files give their keys:
  files:
    a.properties: "# note\nb = one\\\n   two\na:\\u7532\nc ${p}\nb=last\n"
    a.ini: "top='0 ; 1' # note\n; note\r[one]\nk = a=b ; note\n[two]\nk: c:\\t\n"
  parameters: { p: { default: filled } }
  steps:
    - { name: properties, type: properties-input, path: a.properties, fill-parameters: true }
    - { name: ini, type: properties-input, path: a.ini, ini: true }
    - { name: section, type: properties-input, path: a.ini, ini: true, section: one, fields: { v: value } }
  rows:
    properties: "key string | value string\nb | last\na | 甲\nc | filled"
    ini: "key string | value string | section string\ntop | 0 ; 1 | NULL\nk | a=b | one\nk | c:\\t | two"
    section: "v string\na=b"

text is written in the layout that is given:
  steps:
    - { name: a, type: rows, fields: { n: int, s: string, ok: boolean, day: date }, rows: [[1, "甲;'", true, 2024-01-31], [null, "", false, null]] }
    - { name: fixed, type: text-output, from: a, path: fixed.txt, widths: { n: 3, s: 6, ok: 1 }, in-bytes: true, true-text: "Y", false-text: "N" }
    - { name: quoted, type: text-output, from: a, path: quoted.txt, delimiter: ";", quote: "'", quote-text: true, time-mask: d/M/yyyy, footer: true, ending: END, line-end: crlf }
    - { name: raw, type: text-output, from: a, path: raw.txt, delimiter: ";", quote: "", header: false, null-text: "-" }
  written:
    fixed.txt: "  1甲;' Y\n         N\n"
    quoted.txt: "n;'s';ok;day\r\n1;'甲;''';true;31/1/2024\r\n;;false;\r\nn;'s';ok;day\r\nEND"
    raw.txt: "1;甲;';true;2024-01-31\n-;;false;-\n"

a value that is wider than its field is not cut:
  steps:
    - { name: a, type: rows, fields: { s: string }, rows: [[abc]] }
    - { name: out, type: text-output, from: a, path: out.txt, widths: { s: 2 } }
  problems: ['TOO_WIDE field s, value "abc"']

rows are added to a file, and only a new one gets the header:
  files: { old.txt: "n\n0\n" }
  steps:
    - { name: a, type: generate-rows, count: 2, field: n }
    - { name: old, type: text-output, from: a, path: old.txt, append: true }
    - { name: new, type: text-output, from: a, path: sub/new.txt, append: true }
  written: { old.txt: "n\n0\n1\n2\n", sub/new.txt: "n\n1\n2\n" }

rows go to several files by their count or by a field:
  files: { out/b.txt: "old\n" }
  steps:
    - { name: a, type: rows, fields: { n: int, file: string }, rows: [[1, b.txt], [2, x/a.txt], [3, b.txt]] }
    - { name: counted, type: text-output, from: a, path: "part{n}.txt", rows-per-file: 2 }
    - { name: named, type: text-output, from: a, path: out, file-field: file }
  written:
    part0.txt: "n,file\n1,b.txt\n2,x/a.txt\n"
    part1.txt: "n,file\n3,b.txt\n"
    out/b.txt: "n\n1\n3\n"
    out/x/a.txt: "n\n2\n"

a field cannot name a file outside the folder:
  steps:
    - { name: a, type: rows, fields: { n: int, file: string }, rows: [[1, a.txt], [2, x/../../b.txt]] }
    - { name: out, type: text-output, from: a, path: out, file-field: file }
  problems: [OUTSIDE_FOLDER x/../../b.txt]

without rows a file may be bare, or stay as it is:
  files: { kept.txt: "old\n", bare.txt: "old\n" }
  steps:
    - { name: a, type: rows, fields: { n: int }, rows: [] }
    - { name: usual, type: text-output, from: a, path: usual.txt }
    - { name: bare, type: text-output, from: a, path: bare.txt, no-rows: bare }
    - { name: kept, type: text-output, from: a, path: kept.txt, no-rows: no-file }
  written: { usual.txt: "n\n", bare.txt: "", kept.txt: "old\n" }
