export const en = {
  rounds: "Most rounds",
  roundsHint: "How often a hop may go back, or a `while` loop go round. The run fails beyond that.",
  description: "Description",
  parameters: "Parameters",
  parametersHint: "Write ${name} in any setting to use one.",
  defaultValue: "Default",
  controls: "Run controls",
  runValues: "Values for this run",
  runValuesHint: "Used by previews and runs, and not saved.",
  yesterday: "Yesterday, as yyyyMMdd",
  needsValue: "Needs a value",
};

export const zh: typeof en = {
  rounds: "最大轮数",
  roundsHint: "连线折返或 `while` 循环的次数上限，超过则运行失败。",
  description: "说明",
  parameters: "参数",
  parametersHint: "在任意设置中写 ${参数名} 即可引用。",
  defaultValue: "默认值",
  controls: "运行控制",
  runValues: "本次运行的参数值",
  runValuesHint: "用于预览和运行，不会保存到文件。",
  yesterday: "默认为昨天，格式 yyyyMMdd",
  needsValue: "必须填写",
};
