//! Problems of HBase.

samovar_model::codes! {
    BAD_HBASE_URL: "`{url}` is not an HBase URL. Write hbase://user@zookeeper:2181,zookeeper:2181/hbase?staging=hdfs://namenode/tmp, where the user, the node and the staging folder are optional.",
        "`{url}` 不是有效的 HBase URL。请写成 hbase://用户@zookeeper:2181,zookeeper:2181/hbase?staging=hdfs://namenode/tmp，其中用户、节点和暂存目录可以省略。";
    HBASE_FAILED: "HBase at {server} has failed: {cause}.", "{server} 上的 HBase 出错：{cause}。";
    NO_HBASE_TABLE: "HBase has no table `{name}`. Create it first, split as its keys need.", "HBase 中没有表 `{name}`。请先建表，并按行键的分布预分区。";
    HBASE_TABLE_DISABLED: "The table `{name}` is disabled. Enable it.", "表 `{name}` 已被禁用，请先启用。";
    UNKNOWN_FAMILY: "The table has no column family `{name}`.", "表中没有列族 `{name}`。";
    WHICH_FAMILY: "The table has the families {known}, so `{name}` could be in any. Set `family`, or write `family:{name}`.",
        "表中有列族 {known}，无法确定 `{name}` 属于哪一个。请设置 `family`，或写成 `列族:{name}`。";
    SAME_CELL: "Two fields stand for the column `{name}`. Remove one.", "有两个字段对应同一列 `{name}`，请去掉一个。";
    NO_BYTE_FORM: "A {type} has no form as Java's bytes. Leave it as text, or convert it to a number.", "{type} 类型没有对应的 Java 字节形式。请按文本存储，或先转换为数字。";
    NOT_JAVAS_BYTES: "These are not the bytes of a {type}. If the cell holds text, take it out of `as-bytes`.", "这些字节不是 {type} 类型的值。如果单元格存的是文本，请把它从 `as-bytes` 中去掉。";
    BAD_CELL_SIZE: "It has {bytes} bytes, and HBase takes from {least} to {most} here.", "该值有 {bytes} 字节，而 HBase 在此只接受 {least} 到 {most} 字节。";
    NO_STAGING: "A bulk load needs a folder that the region servers can read. Add `?staging=hdfs://namenode/tmp` to the connection's URL, or choose `method: put`.",
        "批量加载需要一个 RegionServer 能读取的目录。请在连接的 URL 后加上 `?staging=hdfs://namenode/tmp`，或改用 `method: put`。";
    HFILES_REFUSED: "The region server {server} has not taken the files in {path}. Only its log says why; most often it cannot reach or read that folder.",
        "RegionServer {server} 没有接收 {path} 中的文件。原因只记录在它的日志中，通常是它无法访问或读取该目录。";
    COLUMNS_ARE_DATA: "The table's qualifiers are too many to be fields, or are no text. List those that you need in `fields`.",
        "表中的列限定符过多或不是文本，无法全部作为字段。请在 `fields` 中列出需要的列。";
}
