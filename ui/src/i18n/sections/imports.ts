import { counted } from "../numbers";

export const en = {
  open: "Import jobs…",
  title: "Import jobs",
  path: "File or folder",
  pathHint: "A Kettle transformation, a Hop pipeline, a job of ChunJun, DataX or Addax, or a folder of them.",
  keyring: "Keep their passwords in the system's keyring",
  start: "Import",
  summary: (whole: number, all: number) => `${counted(all, "job")} found, ${whole} converted whole.`,
  close: "Close",
};

export const zh: typeof en = {
  open: "导入任务…",
  title: "导入任务",
  path: "文件或文件夹",
  pathHint: "Kettle 转换、Hop 管道，ChunJun、DataX 或 Addax 任务，或包含它们的文件夹。",
  keyring: "把其中的密码存入系统钥匙串",
  start: "导入",
  summary: (whole, all) => `共找到 ${all} 个任务，${whole} 个完整转换。`,
  close: "关闭",
};
