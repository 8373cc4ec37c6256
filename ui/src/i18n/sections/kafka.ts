import { formatCount } from "../numbers";

export const en = {
  brokers: "Brokers",
  certificate: "Client certificate",
  key: "Client key",
  optional: "Optional",
  addInput: "Add a Kafka input",
  addOutput: "Add a Kafka output",
  lag: (count: number) => `lag ${formatCount(count)}`,
  lagHint: "The messages that are yet to be read",
  atStart: "As Start says",
  offsetsHint: "The next offset of each partition, as in `orders,0:120,1:98`, with `;` between topics.",
  resetBody: "The next run begins where Start says. The rows that earlier runs wrote stay in their targets.",
};

export const zh: typeof en = {
  brokers: "Broker 地址",
  certificate: "客户端证书",
  key: "客户端私钥",
  optional: "选填",
  addInput: "添加为 Kafka 输入步骤",
  addOutput: "添加为 Kafka 输出步骤",
  lag: (count) => `积压 ${formatCount(count)} 条`,
  lagHint: "尚未读取的消息数",
  atStart: "按步骤设置的起点",
  offsetsHint: "各分区下一条消息的偏移量，如 `orders,0:120,1:98`；多个主题用 `;` 分隔。",
  resetBody: "下次运行将从步骤设置的起点开始读取，之前写入目标的行仍会保留。",
};
