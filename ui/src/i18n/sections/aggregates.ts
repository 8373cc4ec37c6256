import { counted, formatCount } from "../numbers";

export const en = {
  item: (number: number) => `Item ${number}`,
  addItem: "Add an item",
  windows: "Windows",
  periods: (count: number) => counted(count, "period"),
  morePeriods: (count: number) => `${formatCount(count)} more`,
  runDay: (day: string) => `Run on ${day}`,
  wholeTable: "Every row, in one period",
  noWindows: "The windows appear here.",
  noSql: "The SQL appears once the item is complete.",
  sqlWaits: "The SQL is written from the tables. If an earlier action makes them, run it once.",
  moreStatements: (count: number) => `${counted(count, "more statement")}, which a copy includes.`,
  copySql: "Copy the SQL",
  enlargeSql: "Open the SQL larger",
};

export const zh: typeof en = {
  item: (number) => `统计任务 ${number}`,
  addItem: "添加统计任务",
  windows: "统计时段",
  periods: (count) => `${formatCount(count)} 个周期`,
  morePeriods: (count) => `另有 ${formatCount(count)} 个`,
  runDay: (day) => `运行日 ${day}`,
  wholeTable: "统计全表所有行",
  noWindows: "这里会显示统计时段。",
  noSql: "填写完整后，这里会显示 SQL。",
  sqlWaits: "生成 SQL 需要读取表结构；如果表由前面的动作创建，可先运行一次。",
  moreStatements: (count) => `另有 ${formatCount(count)} 条语句未显示，复制时包含在内。`,
  copySql: "复制 SQL",
  enlargeSql: "在大窗口中查看 SQL",
};
