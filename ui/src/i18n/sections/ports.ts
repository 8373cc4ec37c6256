export const en = {
  main: "output",
  rest: "rest",
  errors: "errors",
  success: "success",
  failure: "failure",
  always: "always",
} as Record<string, string>;

export const zh: typeof en = {
  main: "输出",
  rest: "其余行",
  errors: "错误行",
  success: "成功",
  failure: "失败",
  always: "总是",
};
