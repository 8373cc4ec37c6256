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
  unchanged: (name: string, count: number) =>
    `Renamed. ${count === 1 ? "One use" : `${count} uses`} of \`${name}\` must be changed by hand:`,
  help: {
    title: "Help",
    aliases: "Also known as",
    inputs: "Inputs",
    inputCount: (min: number, max: number | undefined) =>
      max === undefined ? `${min} or more` : max === 0 ? "None" : min === max ? `${min}` : `${min} to ${max}`,
    ports: "Ports",
    portMeanings: {
      main: "The step's result.",
      rest: "The rows that the step does not keep.",
      errors: "The bad rows, each with its reason.",
    } as Record<string, string>,
    byDefault: (value: string) => `Default: ${value}`,
  },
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
  unchanged: (name, count) => `已重命名，但有 ${count} 处对 \`${name}\` 的引用需要手动修改：`,
  help: {
    title: "帮助",
    aliases: "其他名称",
    inputs: "输入",
    inputCount: (min, max) =>
      max === undefined ? `至少 ${min} 个` : max === 0 ? "无" : min === max ? `${min} 个` : `${min} 到 ${max} 个`,
    ports: "端口",
    portMeanings: { main: "步骤的处理结果。", rest: "未被保留的行。", errors: "处理失败的行及其原因。" },
    byDefault: (value) => `默认：${value}`,
  },
};
