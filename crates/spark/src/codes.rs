//! Problems of a run on Spark, and why a step stays on this machine.

samovar_model::codes! {
    NO_SPARK: "No connection of the project has a Spark address. Add one to a Hive connection.", "项目中没有配置了 Spark 地址的连接。请为某个 Hive 连接添加。";
    SEVERAL_SPARKS: "Several connections have Spark: {known}. Name one under the pipeline's `spark`.", "有多个连接配置了 Spark：{known}。请在管道的 `spark` 中指定一个。";
    SETTING_IS_FIXED: "`{name}` is no setting that a pipeline may give Spark. The results would differ from a local run's.", "管道不能向 Spark 传入 `{name}`，否则结果会与本机运行不同。";
    NO_STAGING_FOLDER: "The cluster has no folder for this machine's rows. Set `staging` under the pipeline's `spark`.", "集群上没有可暂存本机数据的文件夹。请在管道的 `spark` 中设置 `staging`。";
    ORDER_IS_LOST: "This step's values depend on the order of its rows, which Spark does not keep. Sort them first, or use `min_by` and `max_by`.",
        "此步骤的结果取决于行的顺序，而 Spark 不保持该顺序。请先排序，或改用 `min_by` 和 `max_by`。";
    ORDER_WILL_DIFFER: "On Spark these rows come in another order than on this machine. If that matters, sort them.", "在 Spark 上，这些行的顺序与本机运行时不同。如果顺序很重要，请先排序。";
    NO_BAD_ROWS_THERE: "A step on the cluster has no bad rows: its first fails the run, whatever this says.", "在集群上运行的步骤没有错误行：无论此处如何设置，出现第一个错误行时运行即告失败。";
    NOTHING_ON_CLUSTER: "No step of this pipeline runs on the cluster.", "此管道中没有在集群上运行的步骤。";
    ONLY_LOCAL: "This kind of step runs only on this machine.", "此类步骤只能在本机运行。";
    LOCAL_FOR_ERRORS: "Its `errors` port is in use, and Spark has no bad rows.", "它的 `errors` 端口已连接，而 Spark 不支持错误行。";
    LOCAL_FOR_PROGRESS: "It reads incrementally, or follows a step that does.", "它是增量读取，或位于增量读取的步骤之后。";
    LOCAL_FOR_READER: "Its rows are needed on this machine, by `{name}`.", "本机上的 `{name}` 需要它的数据。";
    NOTHING_WRITTEN_THERE: "Only a real run writes on the cluster.", "只有正式运行才会在集群上写入。";
    SQL_TOO_LONG: "Its SQL would be longer than {limit} MB.", "它的 SQL 会超过 {limit} MB。";
}
