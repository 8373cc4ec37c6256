import { counted } from "../numbers";

export const en = {
  open: "Import jobs…",
  title: "Import jobs",
  path: "File or folder",
  pathHint: "A file of Kettle, Hop, ChunJun, DataX or Addax. Choose their folder if they call each other.",
  keyring: "Keep their passwords in the system's keyring",
  start: "Import",
  summary: (whole: number, all: number) => `${counted(all, "job")} found, ${whole} converted whole.`,
  close: "Close",
};

export const zh: typeof en = {
  open: "导入任务…",
  title: "导入任务",
  path: "文件或文件夹",
  pathHint: "Kettle、Hop、ChunJun、DataX 或 Addax 的文件。如果它们互相调用，请选择所在的文件夹。",
  keyring: "把其中的密码存入系统钥匙串",
  start: "导入",
  summary: (whole, all) => `共找到 ${all} 个任务，${whole} 个完整转换。`,
  close: "关闭",
};
