export const en = {
  engine: "Engine",
  hint: "The engine for checks, previews and runs",
  names: { local: "Local", spark: "Spark" },
  noSpark:
    "No connection has a Spark address. Add or edit a Hive connection in the project tree, open its section for the metastore and Spark, and fill in Spark Thrift Server.",
  places: { cluster: "On the cluster", machine: "On this machine" },
  uncounted: "On the cluster, which gives no figures for it",
};

export const zh: typeof en = {
  engine: "执行引擎",
  hint: "检查、预览和运行所用的引擎",
  names: { local: "本机", spark: "Spark" },
  noSpark:
    "还没有连接填写了 Spark 地址。请在项目树中添加或编辑一个 Hive 连接，展开“Metastore、Spark 与时区”，填写“Spark Thrift Server 地址”。",
  places: { cluster: "在集群上运行", machine: "在本机运行" },
  uncounted: "在集群上运行，集群不提供此步骤的统计数字",
};
