//! Problems of the relational steps.

samovar_model::codes! {
    TWO_RESULTS: "A pipeline passes on one set of result rows. Merge them with a union step.", "一个管道只能传出一组结果行，请先用合并步骤合并。";
    RESULT_TOO_LARGE: "Result rows may take at most {limit} MB. Write more than that to a file or a table.", "结果行不能超过 {limit} MB。更多的数据请写入文件或表。";
    NOT_ONE_ROW: "Variables are set from exactly one row. Put a group step before this one.", "设置变量需要恰好一行输入。请在前面加一个分组汇总步骤。";
    NOT_EMPTY: "`{name}` needs at least one entry.", "`{name}` 至少需要一项。";
    NOT_AGGREGATED: "`{name}` has many values in a group. Put it in an aggregate such as sum or max, or add it to `by`.",
        "`{name}` 在一个分组中有多个值。请使用 sum、max 等聚合函数，或把它加入分组字段。";
    NO_WINDOWS: "Window functions work in the sql step.", "窗口函数请在 SQL 步骤中使用。";
    KEYS_DIFFER: "A {left} key cannot be matched with a {right} key. Give both one type in a select step first.",
        "{left} 类型的键无法与 {right} 类型的键匹配。请先用选择字段步骤统一类型。";
    FIELD_NOT_IN_ALL: "`{name}` is not in `{step}`, whose rows get NULL there.", "`{step}` 中没有字段 `{name}`，这些行的该字段将为 NULL。";
    FURTHER_FIELD_LEFT_OUT: "Only some inputs have `{name}`, so it is left out.", "只有部分输入含有 `{name}`，因此去掉了该字段。";
    WRONG_VALUE_COUNT: "This row has {found} values for {expected} fields. Add or remove values.", "该行有 {found} 个值，而字段有 {expected} 个。请增删相应的值。";
    WRONG_TABLE_COUNT: "`tables` must have one name for each of the {count} inputs.", "`tables` 必须为 {count} 个输入各指定一个名称。";
    NO_MASK_KEY: "The environment variable {variable} is not set. Set it to a long secret, the same for every run.", "环境变量 {variable} 未设置。请把它设为足够长的密钥，且每次运行保持一致。";
    OTHER_NAME_COUNT: "There are {fields} fields, and {names} names for them.", "共有 {fields} 个字段，却给出了 {names} 个名称。";
    ROW_ABORTS: "Row {count} has reached this step, which fails the run.", "第 {count} 行到达了此步骤，运行因此失败。";
    OWN_REASON: "{message}", "原因：{message}";
    REPEATED_ROW: "This row repeats an earlier one.", "该行与前面的行重复。";
    COUNT_NEEDS_NEIGHBOURS: "Only neighbours can be counted. Sort the rows and set `neighbours`, or use a group step.",
        "只能对相邻的重复行计数。请先排序并启用 `neighbours`，或改用分组汇总步骤。";
    BAD_REPEAT_COUNT: "A row can be repeated 0 or more times. Correct the value, or connect the `errors` port.", "重复次数必须大于或等于 0。请修正数据，或连接 `errors` 端口。";
    FIELD_NOT_IN_BOTH: "`{name}` is not in `{step}`. Give both inputs the same fields in a select step first.", "`{step}` 中没有字段 `{name}`。请先用选择字段步骤让两个输入的字段一致。";
    CROSS_HAS_KEYS: "A cross join has no keys. Remove them, or choose another kind.", "交叉连接没有连接键。请删除连接键，或改用其他连接方式。";
    TREE_TOO_DEEP: "This row has more than {limit} ancestors, or its parents go round in a circle.", "该行的上级超过 {limit} 层，或上级关系构成了环。";
    RULE_BROKEN: "The row breaks a rule: {message}", "该行不符合规则：{message}";
}
