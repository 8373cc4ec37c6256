export const en = {
  watermarks: (count: number): string => (count === 1 ? "Watermark" : "Watermarks"),
  watermarkOf: (step: string) => `Watermark of ${step}`,
  hint: "The next run reads on from here. A change applies at once, and is not part of the document.",
  beginning: "The beginning",
  set: "Set",
  reset: "Reset",
  resetTitle: (step: string) => `Reset the watermark of ${step}?`,
  resetBody: "The next run reads every row again. The rows that earlier runs wrote stay in their targets.",
  updated: (moment: string) => `Moved ${moment}`,
  interrupted: "A copy was interrupted",
  interruptedBody: (started: string, position?: string) =>
    `It began ${started}${position === undefined ? "" : ` and has committed up to ${position}`}. ` +
    "Starting over reads those rows again, and does not undo what was committed.",
  resume: "Resume",
  restart: "Start over",
};

export const zh: typeof en = {
  watermarks: () => "水位线",
  watermarkOf: (step) => `${step} 的水位线`,
  hint: "下次运行从这里继续读取。修改立即生效，不保存在管道文件中。",
  beginning: "从头开始",
  set: "设置",
  reset: "重置",
  resetTitle: (step) => `是否重置 ${step} 的水位线？`,
  resetBody: "下次运行将重新读取所有行，之前写入目标的行仍会保留。",
  updated: (moment) => `更新于 ${moment}`,
  interrupted: "上次复制已中断",
  interruptedBody: (started, position) =>
    `开始于 ${started}${position === undefined ? "" : `，已提交到 ${position}`}。` +
    "从头开始会重读这些行，但不会撤销已提交的数据。",
  resume: "断点续传",
  restart: "从头开始",
};
