//! Problems of warehouse tables.

samovar_model::codes! {
    BAD_TABLE_NAME: "`{name}` is not a table's name. Write database.table, each of letters, digits and `_`, not starting with `_`.",
        "`{name}` 不是有效的表名。请写成 库名.表名，只能包含字母、数字和下划线，且不能以下划线开头。";
    NO_SUCH_TABLE: "The warehouse has no table `{name}`. Check the name, or run the pipeline that creates it.", "数仓中没有表 `{name}`。请检查表名，或先运行创建它的管道。";
    TABLE_NOT_CREATED: "The warehouse has no table `{name}`. Add `create: {}` to have it made from the incoming fields.",
        "数仓中没有表 `{name}`。请启用建表（`create: {}`），按输入字段自动创建。";
    FOLDER_IN_USE: "{path} holds files, but is not a table of this warehouse. Move them away, or choose another name.",
        "{path} 中已有文件，但它不是本数仓的表。请移走这些文件，或换一个表名。";
    BAD_CATALOG: "The table's definition cannot be read: {cause}.", "无法读取表定义：{cause}。";
    BAD_PARTITION: "`{text}` is not a partition. Write key=value for a fixed one, or just key to take each row's value. A key is letters, digits and `_`, and a value cannot be empty.",
        "`{text}` 不是有效的分区。静态分区写成 键=值，动态分区只写键；键只能包含字母、数字和下划线，值不能为空。";
    OTHER_PARTITION_KEYS: "The table's partition keys are ({known}), not ({given}). Give each once in `partition`.",
        "该表的分区键是（{known}），而不是（{given}）。请在 `partition` 中逐一指定。";
    PARTITION_HIDES_FIELD: "The fixed partition `{name}` would replace the field of that name. Rename or drop the field, or leave out the value to partition by it.",
        "静态分区 `{name}` 会覆盖同名字段。请重命名或删除该字段；若要按该字段分区，请去掉分区值。";
    TYPE_NOT_STORED: "This column cannot be {type}. Convert it in a formula step.", "该列不能是 {type} 类型，请先在公式步骤中转换。";
    NO_DATA_COLUMNS: "A table needs a column that is not a partition key.", "表中至少要有一个非分区列。";
    PARTITION_TOO_LONG: "A partition's folder name may have at most {limit} bytes. Partition by a shorter value.", "分区文件夹名最多 {limit} 字节，请改用较短的值分区。";
    NO_SUCH_PARTITION: "The table has no partition {partition}. Check the value.", "该表没有分区 {partition}，请检查分区值。";
    STRAY_FILE: "{path} is not in a partition of the table. Move it away.", "{path} 不属于该表的任何分区，请将它移走。";
}
