inference leaves headroom and bends nothing:
  files:
    in.csv: |
      n,money,code,id,sci,flag,day,at,when,text,blank
      1,1.5,007,110101199003074518,1e-3,true,2024/1/2,2024-01-02 03:04,2024-01-02T00:00:00Z,,
      ,-20.25,12,1,2,FALSE,2024年2月29日,2024-01-03,2024-01-02 09:00:00+08:00,"",
  steps: [{ name: a, type: csv-input, path: in.csv }]
  rows:
    a: |
      n bigint | money decimal(18,2) | code string | id string | sci double | flag boolean | day date | at timestamp | when instant | text string | blank string
      1 | 1.50 | 007 | 110101199003074518 | 0.001 | true | 2024-01-02 | 2024-01-02 03:04:00 | 2024-01-02 08:00:00+08:00 |  | 
      NULL | -20.25 | 12 | 1 | 2.0 | false | 2024-02-29 | 2024-01-03 00:00:00 | 2024-01-02 09:00:00+08:00 |  | 

a title, empty rows and decimal commas read as the clean file:
  files: { in.csv: "Sales report;;\r\n\r\nday;amount;units\r\n31.01.2024;1.234,5;1.000\r\n;;\r\n01.02.2024;0,25;7\r\n\r\n" }
  steps: [{ name: a, type: csv-input, path: in.csv, line-field: line }]
  rows:
    a: |
      day date | amount decimal(18,2) | units bigint | line bigint
      2024-01-31 | 1234.50 | 1000 | 4
      2024-02-01 | 0.25 | 7 | 6
  problems: [TITLE_SKIPPED 2 line]

what could be read two ways is refused:
  files: { days.csv: "day,n\n01/02/2024,1\n", numbers.csv: "n;m\n1,234;1\n", headless.csv: "1,a\n2,b\n", semicolons.csv: "a;b\n1;2\n" }
  steps:
    - { name: days, type: csv-input, path: days.csv }
    - { name: numbers, type: csv-input, path: numbers.csv }
    - { name: headless, type: csv-input, path: headless.csv }
    - { name: semicolons, type: csv-input, path: semicolons.csv, delimiter: "," }
    - { name: missing, type: csv-input, path: nowhere/*.csv }
  problems:
    - 'AMBIGUOUS_VALUES days.csv:2, step days, setting fields, field day, value "01/02/2024"'
    - AMBIGUOUS_VALUES step numbers
    - HEADER_IS_DATA step headless
    - OTHER_DELIMITER separated by ";"
    - NO_SUCH_FILE nowhere/*.csv

a word among numbers is a bad row, and a field of both stays text:
  files: { in.csv: "amount,code\n1,1\nn/a,A2\n3,3\n4,B4\n" }
  steps: [{ name: a, type: csv-input, path: in.csv }]
  problems: ['NOT_OF_TYPE in.csv:3, step a, field amount, value "n/a"']

spaces after the delimiters are not data, if the header has them too:
  files: { all.csv: "a, b\nx, \"y, z\"\n", some.csv: "a, b, c\nx,\"y, z\",  w\n", none.csv: "a,b\nx, y\n" }
  steps:
    - { name: all, type: csv-input, path: all.csv }
    - { name: some, type: csv-input, path: some.csv }
    - { name: none, type: csv-input, path: none.csv }
  rows:
    all: "a string | b string\nx | y, z"
    some: "a string | b string | c string\nx | y, z |  w"
    none: "a string | b string\nx |  y"

a header shorter than its rows is no title:
  files: { in.csv: "a,b\nx,y,z\nu,v,w\n" }
  steps: [{ name: a, type: csv-input, path: in.csv }]
  problems: [WRONG_CELL_COUNT 3 field(s) where 2]

files without a header take the declared names:
  files: { in.tbl: "1|a|\n2|b|\n" }
  steps:
    - { name: named, type: csv-input, path: in.tbl, header: false, fields: { id: int, text: string } }
    - { name: numbered, type: csv-input, path: in.tbl, header: false, fields: { column1: tinyint } }
  rows:
    named: "id int | text string\n1 | a\n2 | b"
    numbered: "column1 tinyint | column2 string | column3 string\n1 | a | \n2 | b | "

several files match their fields by name:
  files: { in/1.csv: "id,name\n1,a", in/2.csv: "", in/sub/3.csv: "Name,ID\nb,2.5\n", in/.hidden.csv: "other\n1\n" }
  steps: [{ name: a, type: csv-input, path: in/**/*.csv, file-field: file }]
  rows: { a: "id decimal(18,1) | name string | file string\n1.0 | a | in/1.csv\n2.5 | b | in/sub/3.csv" }

a file with other fields is refused:
  files: { 1.csv: "id\n1\n", 2.csv: "id,more\n1,2\n" }
  steps: [{ name: a, type: csv-input, path: "*.csv" }]
  problems: [OTHER_FIELDS 2.csv]

malformed lines are bad rows, whole:
  files: { in.csv: "id,text\n1,5\" disk\n2,\"a \\\"b\\\"\"\n3\n4,x,y\nfive,ok\n6,\"two\nlines\",\n7,end\n" }
  steps:
    - { name: a, type: csv-input, path: in.csv, fields: { id: int } }
    - { name: bad, type: select, from: a.errors, fields: [id, error_line, error_code, error_value] }
  rows:
    bad: |
      id string | error_line bigint | error_code string | error_value string
      2 | 3 | BROKEN_QUOTES | 2,"a \"b\""
      3 | 4 | WRONG_CELL_COUNT | 3
      4 | 5 | WRONG_CELL_COUNT | 4,x,y
      five | 6 | NOT_OF_TYPE | five
  counts: { a: [7, 3, 4] }

a quote that never closes fails at its line:
  files: { in.csv: "id,text\n1,a\n2,\"b\n3,c\n" }
  steps: [{ name: a, type: csv-input, path: in.csv }]
  problems: ["UNCLOSED_QUOTE in.csv:3"]

the null marker counts only unquoted:
  files: { in.csv: "a,b,c\na,,\"\"\n" }
  steps: [{ name: a, type: csv-input, path: in.csv, null-text: "" }]
  rows: { a: "a string | b string | c string\na | NULL | " }

encodings, byte-order marks and old line ends:
  files:
    gbk.csv: { hex: "c3 fb 7c 6e 0a b2 e8 81 7c 7c 31 0a" }
    bom.csv: { hex: "ef bb bf 69 64 0a 31 0a" }
    wide.csv: { hex: "61 00 2c 00 62 00 0a 00 63 00 2c 00 64 00" }
    mac.csv: "a,b\rc,d\r"
  steps:
    - { name: gbk, type: csv-input, path: gbk.csv, encoding: GBK }
    - { name: bom, type: csv-input, path: bom.csv, encoding: gbk }
    - { name: wide, type: csv-input, path: wide.csv, encoding: utf-16le }
    - { name: mac, type: csv-input, path: mac.csv }
  rows:
    gbk: "名 string | n bigint\n茶亅 | 1"
    bom: "id bigint\n1"
    wide: "a string | b string\nc | d"
    mac: "a string | b string\nc | d"

wrong bytes name their line, even in a field that nothing reads:
  files: { in.csv: { hex: "61 2c 62 0a 31 2c 78 0a 32 2c b2 e8 0a" } }
  steps:
    - { name: a, type: csv-input, path: in.csv }
    - { name: b, type: select, from: a, fields: [a] }
  problems: ['WRONG_ENCODING in.csv:3, step a, value "2,\\xb2\\xe8"']

output quotes what a reader could mistake:
  steps:
    - { name: a, type: rows, fields: { s: string, n: int }, rows: [["x, y", -1], ['a "b"', null], ["", 1], [null, null], ["=1+1", 2], ["\\N", 3]] }
    - { name: plain, type: csv-output, from: a, path: plain.csv }
    - { name: excel, type: csv-output, from: a, path: excel.csv, delimiter: '\t', null-text: '\N', crlf: true, for-spreadsheet: true }
  written:
    plain.csv: "s,n\n\"x, y\",-1\n\"a \"\"b\"\"\",\n\"\",1\n\"\",\n=1+1,2\n\\N,3\n"
    excel.csv: "\ufeffs\tn\r\nx, y\t-1\r\n\"a \"\"b\"\"\"\t\\N\r\n\"\"\t1\r\n\\N\t\\N\r\n'=1+1\t2\r\n\"\\N\"\t3\r\n"

a character that the encoding lacks is a bad row:
  files: { out.csv: old }
  steps:
    - { name: a, type: rows, fields: { s: string }, rows: [[茶], [tea 🫖]] }
    - { name: out, type: csv-output, from: a, path: out.csv, encoding: gbk }
  problems: ["UNMAPPABLE row 2, step out, field s"]

a file can be replaced by its own rows:
  files: { n.csv: "n\n1\n2\n" }
  steps:
    - { name: a, type: csv-input, path: n.csv }
    - { name: b, type: formula, from: a, fields: { n: n * 10 } }
    - { name: out, type: csv-output, from: b, path: n.csv }
  written: { n.csv: "n\n10\n20\n" }

a title of two lines, and tabs that only keep Excel off the numbers:
  files: { report.csv: "销售报表,,,\n制表人：张,,,单位：元\n姓名,金额,a,b\n张三,1,2,3\n", bank.csv: "id\t,n\t\n123\t,1\t\n", pandas.csv: ",v\nx,none\ny,two\n" }
  steps:
    - { name: report, type: csv-input, path: report.csv }
    - { name: bank, type: csv-input, path: bank.csv }
    - { name: pandas, type: csv-input, path: pandas.csv }
  rows:
    report: "姓名 string | 金额 bigint | a bigint | b bigint\n张三 | 1 | 2 | 3"
    bank: "id bigint | n bigint\n123 | 1"
    pandas: "column1 string | v string\nx | none\ny | two"
  problems: [TITLE_SKIPPED 2 line]

a title that could be the header is refused:
  files: { in.csv: "name\nSmith, Al\nDoe, Jo\n" }
  steps: [{ name: a, type: csv-input, path: in.csv }]
  problems: [DOUBTFUL_TITLE to 1 or to 0]

an empty line of a one-field file is a row:
  files: { in.csv: "id\n1\n\n3\n" }
  steps: [{ name: a, type: csv-input, path: in.csv }, { name: text, type: csv-input, path: in.csv, infer: false }]
  rows: { a: "id bigint\n1\nNULL\n3", text: "id string\n1\n\n3" }

a look-alike does not stand in for a character:
  steps:
    - { name: a, type: rows, fields: { s: string }, rows: [[¥100]] }
    - { name: out, type: csv-output, from: a, path: out.csv, encoding: shift_jis }
  problems: [UNMAPPABLE ¥]

the text for NULL cannot shift the columns:
  steps:
    - { name: a, type: rows, fields: { s: string } }
    - { name: out, type: csv-output, from: a, path: out.csv, null-text: "a,b" }
  problems: [BAD_NULL_TEXT]

a stray quote counts for every line that it swallows:
  files: { in.csv: "a,b\n1,\"x\n2,y\n3,\"w\"\n4,q\n" }
  error-limit: { rows: 2 }
  steps: [{ name: a, type: csv-input, path: in.csv }]
  problems: ["BROKEN_QUOTES in.csv:2", TOO_MANY_BAD_ROWS]

slips that would lose or double rows are refused:
  files: { in/a.csv: "n\n1\n", headless.csv: "Al,5\nBo,6\n", pivot.csv: "name,2023,2024\nAl,5,6\n" }
  steps:
    - { name: all, type: csv-input, path: in/*.csv }
    - { name: merged, type: csv-output, from: all, path: in/all.csv }
    - { name: headless, type: csv-input, path: headless.csv }
    - { name: pivot, type: csv-input, path: pivot.csv }
    - { name: marker, type: csv-input, path: pivot.csv, null-text: NULL }
  problems: [READS_OWN_OUTPUT step merged, HEADER_IS_DATA step headless, EXPECTED_TEXT step marker]

a float or a double takes no number that it would change:
  files: { in.csv: "f,d\n0.1,0.33333333333333333333\n16777217,1\n1,9007199254740993\n1,1e-400\n" }
  steps:
    - { name: a, type: csv-input, path: in.csv, fields: { f: float, d: double } }
    - { name: bad, type: select, from: a.errors, fields: [error_value] }
  rows: { a: "f float | d double\n0.1 | 0.3333333333333333", bad: "error_value string\n16777217\n9007199254740993\n1e-400" }
