export const en = {
  servers: "ZooKeeper servers",
  node: "ZooKeeper node",
  staging: "Staging folder",
  stagingHint: "For bulk loads. HBase must be able to read it.",
  addInput: "Add an HBase input",
  addOutput: "Add an HBase output",
};

export const zh: typeof en = {
  servers: "ZooKeeper 地址",
  node: "ZooKeeper 根节点",
  staging: "暂存目录",
  stagingHint: "用于批量加载，HBase 须能读取。",
  addInput: "添加为 HBase 输入步骤",
  addOutput: "添加为 HBase 输出步骤",
};
