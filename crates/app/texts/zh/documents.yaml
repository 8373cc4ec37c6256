excel-input:
  .: [Excel 输入, 读取 xlsx、xls 和 ods 工作簿。公式取其上次保存的值。]
  path: &document-path [文件, "单个文件，或 `in/*` 这样的通配符。"]
  name-filter: *name-filter
  path-field: &document-path-field [文件路径字段, 或者由此输入字段给出文件路径。读出的字段排在输入字段之后。]
  fill-parameters: &document-fill [替换路径中的参数, 把“文件路径字段”的值中引用的参数替换为取值。]
  optional: &document-optional [允许没有文件, 找不到文件时不产生任何行，也不报错。]
  skip-empty: &document-skip-empty [跳过空文件, 大小为零的文件不产生任何行，也不报错。]
  file-field: &document-file-field [文件名字段, 以此名称添加一个字段，记录每行来自哪个文件。]
  sheets: [工作表, "工作表的名称，`*` 表示全部。不设置时读取第一个有数据的工作表。启用“允许没有文件”后，工作表也可以不存在。"]
  header: &sheet-header [包含表头, 第一行是否为字段名。]
  skip-rows: [跳过行数, 表头上方有多少行。不设置时自动识别标题。]
  skip-columns: [跳过列数, 左侧有多少列不读取。]
  columns: [按位置命名, 按位置给出字段名，不看表头，多余的列不读取。使用“文件路径字段”时必须填写。]
  types: [字段类型, 为部分字段指定类型，其余字段取单元格的类型。格式用于文本与日期、数字之间的转换。]
  time-mask: [日期格式, 日期单元格读入没有日期格式的文本字段时的写法。不设置时为 ISO 格式。]
  empty-rows: [空行, 遇到没有任何值的行时如何处理。]
  empty-rows/skip: [跳过, 不输出该行。]
  empty-rows/keep: [保留, 输出一行 NULL，最后一个值之后的空行除外。]
  empty-rows/stop: [停止, 该工作表到此结束。]
  sheet-field: [工作表名字段, 以此名称添加一个字段，记录每行来自哪个工作表。]
  row-field: [行号字段, 以此名称添加一个字段，记录每行在工作表中的行号。]
xml-input:
  .: [XML 输入, 从文件或字段读取 XML，XPath 找到的每个元素成为一行。]
  path: *document-path
  name-filter: *name-filter
  path-field: *document-path-field
  fill-parameters: *document-fill
  optional: *document-optional
  skip-empty: *document-skip-empty
  file-field: *document-file-field
  text-field: &document-text-field [文档字段, 或者由此输入字段给出文档内容。读出的字段排在输入字段之后。]
  rows: [行所在路径, "各行的 XPath，例如 `/orders/order`。名称按文档中的写法书写，有前缀则带前缀。"]
  fields: [字段, "每个字段及其相对于行的 XPath，例如 `name`、`@id`、`../@date`。`$id` 表示前面某个字段的文本。"]
  types: &document-types [字段类型, 非文本字段的类型。]
  markup: [保留标签的字段, 这些字段保存元素的 XML，而不只是其文本。]
  encoding: &xml-encoding [编码, 文件未声明编码时使用的编码，例如 utf-8、gbk。]
xml-events:
  .: [XML 事件流, 读取任意大小和结构的 XML，每个开始标签、属性、文本和结束标签各为一行。]
  path: *document-path
  name-filter: *name-filter
  path-field: *document-path-field
  fill-parameters: *document-fill
  optional: *document-optional
  skip-empty: *document-skip-empty
  file-field: *document-file-field
  text-field: *document-text-field
  fields: [字段, 每个字段及其内容。]
  fields/event: [事件, 取值为 START_DOCUMENT、START_ELEMENT、NAMESPACE、ATTRIBUTE、CHARACTERS、END_ELEMENT 或 END_DOCUMENT。]
  fields/name: [名称, 元素或属性的名称。]
  fields/value: [值, 文本，或属性的值。]
  fields/path: [路径, "从根到该元素的各级名称，例如 `/a/b`。"]
  fields/parent-path: [父路径, 父元素的路径。]
  fields/id: [元素编号, 该元素在文档中的编号。]
  fields/parent-id: [父元素编号, 父元素的编号。]
  fields/level: [层级, 元素的深度，根元素为 1。]
  fields/number: [序号, 该行在文档中的序号。]
  fields/line: [行号, 标签或文本起始的行。]
  fields/column: [列号, 标签或文本起始的列。]
  trim: [去除空白, 去掉文本两端的空白，只有空白的文本不输出。]
  namespaces: [命名空间, 保留名称的前缀，并为声明的每个命名空间输出一行。]
  encoding: *xml-encoding
yaml-input:
  .: [YAML 输入, 从文件或字段读取 YAML，每个文档或列表的每一项成为一行。嵌套的值按 JSON 文本读取。]
  path: *document-path
  name-filter: *name-filter
  path-field: *document-path-field
  fill-parameters: *document-fill
  optional: *document-optional
  skip-empty: *document-skip-empty
  file-field: *document-file-field
  text-field: *document-text-field
  rows: [行所在路径, "各行的路径，例如 `$.data.items`。不设置时为文档最外层。"]
  fields: [字段, "每个字段及其 JSONPath，例如 `address.city`。所有路径都找不到内容的列表项，本身就是第一个字段的值。"]
  types: *document-types
  unnest: [展开列表, 字段的值是列表时，每一项输出一行。]
  encoding: &document-encoding [编码, 文件的编码，例如 utf-8、gbk。文件带 BOM 时以 BOM 为准。]
parse-json:
  .: [解析 JSON, 用 JSONPath 从字段或文件中取值，并组成行。]
  path: *document-path
  name-filter: *name-filter
  path-field: *document-path-field
  fill-parameters: *document-fill
  optional: *document-optional
  skip-empty: *document-skip-empty
  file-field: *document-file-field
  text-field: *document-text-field
  rows: [行所在路径, "各行的路径，例如 `$.data.items`。字段的路径从每一行写起。"]
  fields: [字段, "每个字段及其路径，例如 `address.city`、`$.items[*].id`。找到多个值时输出多行。"]
  types: *document-types
  required: [路径必须存在, 路径找不到内容时报错，而不是得到 NULL。]
  close-gaps: [按出现顺序对齐, 按找到的顺序对齐各字段的值。不启用时，缺少某个键的对象得到 NULL，所有键都缺少的对象不输出。]
  encoding: *document-encoding
to-json:
  .: [生成 JSON, 添加一个字段，内容是该行的 JSON 对象；也可以把多行合并为 JSON 数组。]
  field: &document-field [字段名, 新字段的名称。]
  values: [键和值, 每个键及其取值公式。不设置时为全部字段。]
  gather: [合并行数, 每多少行合并为一个数组，0 表示全部。其他字段取自数组的最后一行，数组未满时为 NULL。]
  key: [外层键, 把结果放在一个对象的这个键下。]
  time-mask: [日期格式, "日期和时间戳的写法，例如 `yyyy/MM/dd`。不设置时为 ISO 格式。"]
to-xml:
  .: [生成 XML, 添加一个字段，内容是该行的 XML 元素。]
  field: *document-field
  row: &xml-row [行元素, 每行对应的元素名称。]
  values: &xml-values [位置和值, "每个值的位置及其公式：`name` 是元素，`@id` 是属性，`a/b` 位于 `a` 之内，`.` 是行元素自身的文本。不设置时每个字段是一个元素。"]
  omit-nulls: &xml-omit-nulls [省略 NULL, 不写出值为 NULL 的元素，否则写成空元素。值为 NULL 的属性总是省略。]
http-request:
  .: [HTTP 请求, 为每一行依次发送一个请求，并添加响应。预览时只发送 GET、HEAD 和 OPTIONS。]
  url: [地址, "主机名之后的参数值会做百分号编码，写成 `${name:raw}` 则不编码。"]
  url-field: [地址字段, 或者由此字段给出地址。]
  method: [方法, 不设置时为 GET，有请求体时为 POST。]
  method-field: [方法字段, 或者由此字段给出方法。]
  query: [查询参数, 添加到地址上的每个参数及其取值公式。NULL 不发送。]
  headers: [请求头, 每个请求头及其取值公式。NULL 不发送。]
  body: [请求体, 请求体的公式，以 UTF-8 发送。]
  form: [表单, 或者以表单作为请求体：每个名称及其取值公式。]
  user: [用户名, 用于基本认证。]
  secret-env: [凭据环境变量, "保存用户密码的环境变量。没有用户名时，它保存完整的 `Authorization` 请求头。"]
  answer-field: [响应字段, 以此名称添加一个字段，保存响应文本。]
  status-field: [状态码字段, 以此名称添加一个字段，保存响应的状态码。]
  time-field: [耗时字段, 以此名称添加一个字段，保存请求耗费的毫秒数。]
  headers-field: [响应头字段, 以此名称添加一个字段，以 JSON 对象保存响应头。]
  bad-statuses: [错误状态码, "哪些状态码使该行成为错误行，例如 `401, 5xx`。"]
  encoding: [编码, 响应未指明编码时使用的编码。]
  timeout: [超时, 服务器最多可以多少秒没有响应。]
  max-megabytes: [响应大小上限, 一个响应最多多少 MB。]
  proxy: [代理, "写作 `host:port`。不设置时使用环境变量中的代理。"]
excel-output:
  .: [Excel 输出, 写出只有一个工作表的 xlsx 工作簿。文本不会变成公式；单元格无法准确保存的数字和日期按文本写出。]
  path: [文件, 目标文件，所需文件夹会自动创建。整个运行成功后才会替换文件。]
  stamp: &stamp [文件名加时间, "`_yyyyMMdd` 这样的日期格式。当前时间会写在文件名的最后一个点之前。"]
  sheet: [工作表, 工作表的名称。]
  header: *sheet-header
  formats: [显示格式, "部分字段的显示格式，使用 Excel 自己的写法，例如 `#,##0.00`、`yyyy/mm/dd`。"]
xml-output:
  .: [XML 输出, 写出 XML，每行是一个元素。整个运行成功后才会替换文件。]
  path: [文件, "目标文件，所需文件夹会自动创建；以 `.gz`、`.bz2` 或 `.zst` 结尾时自动压缩。"]
  stamp: *stamp
  root: [根元素, 包含所有行的元素名称。]
  row: *xml-row
  values: *xml-values
  omit-nulls: *xml-omit-nulls
  namespace: [命名空间, 默认命名空间。]
  encoding: [编码, 例如 utf-8、gbk。该编码没有的字符按编号写出。]
