export const en = {
  title: "Problems",
  nothing: "No problems found.",
  severity: { error: "Error", warning: "Warning" },
  suggestion: (name: string) => ` Did you mean \`${name}\`?`,
  field: (name: string) => `field ${name}`,
  value: (value: string) => `value "${value}"`,
  line: (line: number) => `line ${line}`,
  column: (column: number) => `column ${column}`,
  row: (row: number) => `row ${row}`,
  offset: (offset: number) => `offset ${offset}`,
  noAnswer: (reason: string) =>
    `Samovar did not answer (${reason}). If you use samovar serve, check that it is running, and open the address that it printed.`,
  fix: (name: string) => `Use ${name}`,
};

export const zh: typeof en = {
  title: "问题",
  nothing: "未发现问题。",
  severity: { error: "错误", warning: "警告" },
  suggestion: (name) => `是否要用 \`${name}\`？`,
  field: (name) => `字段 ${name}`,
  value: (value) => `值“${value}”`,
  line: (line) => `第 ${line} 行`,
  column: (column) => `第 ${column} 列`,
  row: (row) => `第 ${row} 条记录`,
  offset: (offset) => `偏移量 ${offset}`,
  noAnswer: (reason) => `Samovar 没有响应（${reason}）。如果使用 samovar serve，请确认它仍在运行，并打开它输出的地址。`,
  fix: (name) => `改用 ${name}`,
};
