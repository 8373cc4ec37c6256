export const en = {
  cancel: "Cancel",
  delete: "Delete",
  close: "Close",
  dismiss: "Dismiss",
  retry: "Try again",
  paneFault: "This pane met a fault. You can still save.",
};

export const zh: typeof en = {
  cancel: "取消",
  delete: "删除",
  close: "关闭",
  dismiss: "关闭",
  retry: "重试",
  paneFault: "此面板出现故障，你仍然可以保存修改。",
};
