export const en = {
  title: "Settings",
  name: "Name",
  label: "Label",
  labelHint: "Optional",
  nameInvalid: "Use letters, digits and _, at most 64 characters.",
  deleteSelected: "Delete them",
  startsAtOnce: "It follows no action, so it starts with the workflow.",
  disconnect: "Disconnect",
  swap: "Swap",
  sides: ["Left", "Right"],
};

export const zh: typeof en = {
  title: "设置",
  name: "名称",
  label: "显示名称",
  labelHint: "选填",
  nameInvalid: "只能使用汉字、字母、数字和下划线，最多 64 个字符。",
  deleteSelected: "全部删除",
  startsAtOnce: "没有前置动作，工作流一开始就会执行。",
  disconnect: "断开连接",
  swap: "交换",
  sides: ["左表", "右表"],
};
