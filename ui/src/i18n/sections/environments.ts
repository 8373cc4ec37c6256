export const en = {
  title: "Environments",
  environment: "Environment",
  none: "No environment",
  edit: "Edit environments",
  add: "New environment",
  unnamed: "Unnamed",
  nameTaken: "Another environment has this name.",
  variables: "Variables",
  variablesHint:
    "Write `${name}` in a setting or a connection's URL. Values are saved in the project, so keep passwords out.",
  deleteTitle: (name: string) => `Delete the environment ${name}?`,
  deleteBody: "Its variables and its own connections go with it.",
};

export const zh: typeof en = {
  title: "环境",
  environment: "环境",
  none: "不指定环境",
  edit: "管理环境",
  add: "新建环境",
  unnamed: "未命名",
  nameTaken: "已有同名环境。",
  variables: "变量",
  variablesHint: "在设置或连接的 URL 中写 `${变量名}` 即可引用。变量值会保存在项目中，请勿填写密码。",
  deleteTitle: (name) => `是否删除环境“${name}”？`,
  deleteBody: "它的变量和专属连接将一并删除。",
};
