import { counted, formatCount } from "../numbers";

export const en = {
  search: "Search, or type a name",
  copyName: "Copy the table's name",
  nameAfterSource: (name: string) => `Use the source's name, ${name}`,
  checking: "Checking the table…",
  missing: "No such table",
  willBeCreated: "Not there yet. A run will create it.",
  exists: (format: string, columns: number) => `Exists · ${format} · ${counted(columns, "column")}`,
  partitionedBy: (keys: string[]) => `Partitioned by ${keys.join(", ")}`,
  create: "Create table",
  creating: "Creating…",
  defaultEnvironment: "With none ticked, it is created in the project's default environment.",
  created: (table: string, environments: string[]) =>
    `Created ${environments.length > 1 ? "the table" : table}${environments.length > 0 ? ` in ${environments.join(", ")}` : ""}`,
};

export const zh: typeof en = {
  search: "输入关键字搜索，或直接填写表名",
  copyName: "复制表名",
  nameAfterSource: (name) => `使用来源的名称 ${name}`,
  checking: "正在检测表状态…",
  missing: "表不存在",
  willBeCreated: "表尚不存在，运行时将自动创建。",
  exists: (format, columns) => `表已存在 · ${format} · ${formatCount(columns)} 列`,
  partitionedBy: (keys) => `分区键：${keys.join("、")}`,
  create: "一键建表",
  creating: "正在建表…",
  defaultEnvironment: "未勾选环境时，在项目的默认环境中建表。",
  created: (table, environments) =>
    `已${environments.length > 0 ? `在 ${environments.join("、")} 环境中` : ""}创建表${environments.length > 1 ? "" : ` ${table}`}`,
};
