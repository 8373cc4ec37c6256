import { counted } from "../numbers";

export const en = {
  open: "Import jobs…",
  title: "Import jobs",
  hint: "Bring them from Kettle, Hop, ChunJun or DataX",
  path: "File or folder",
  pathHint: "A file of Kettle, Hop, ChunJun, DataX or Addax. Choose their folder if they call each other.",
  keyring: "Keep their passwords in the system's keyring",
  start: "Import",
  summary: (whole: number, all: number) => `${counted(all, "job")} found, ${whole} converted whole.`,
  report: "Import report",
  lastReport: "Show the last import report",
  comeBack: "The command palette brings this report back.",
  show: "Show",
  groups: { all: "All", faulty: "Need work", noted: "With notes", clean: "Without notes" },
  filter: "Filter by file, step or reason",
  notes: (count: number) => counted(count, "note"),
  close: "Close",
};

export const zh: typeof en = {
  open: "导入任务…",
  title: "导入任务",
  hint: "从 Kettle、Hop、ChunJun 或 DataX 迁入",
  path: "文件或文件夹",
  pathHint: "Kettle、Hop、ChunJun、DataX 或 Addax 的文件。如果它们互相调用，请选择所在的文件夹。",
  keyring: "把其中的密码存入系统钥匙串",
  start: "导入",
  summary: (whole, all) => `共找到 ${all} 个任务，${whole} 个完整转换。`,
  report: "导入报告",
  lastReport: "查看上次的导入报告",
  comeBack: "之后可在命令面板中选择“查看上次的导入报告”。",
  show: "显示",
  groups: { all: "全部", faulty: "待处理", noted: "有提示", clean: "无提示" },
  filter: "按文件、步骤或原因筛选",
  notes: (count) => `${count} 条提示`,
  close: "关闭",
};
