export const en = {
  categories: {
    input: "Input",
    transform: "Transform",
    flow: "Flow",
    output: "Output",
    run: "Run",
    control: "Control",
    condition: "Conditions",
    task: "Tasks",
    "built-in": "Built-in tasks",
  },
};

export const zh: typeof en = {
  categories: {
    input: "输入",
    transform: "转换",
    flow: "流程",
    output: "输出",
    run: "运行",
    control: "控制",
    condition: "条件",
    task: "任务",
    "built-in": "内置任务",
  },
};
