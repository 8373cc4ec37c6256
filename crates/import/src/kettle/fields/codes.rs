//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {
    SCRIPT_REACHES_OUT: "The script uses `{name}`. A script here reaches no Java class, file, database or network.",
        "脚本使用了 `{name}`。这里的脚本不能访问 Java 类、文件、数据库或网络。";
    EXPRESSION_LACKING: "The expression of `{name}` cannot be translated at `{part}`. Write it as a formula.", "`{name}` 的表达式在 `{part}` 处无法转换，请改写为公式。";
    COUNTER_SHARED: "Another step draws from the counter `{name}` too. Merge their rows, and number them once.", "另一个步骤也使用计数器 `{name}`。请先合并它们的行，再统一编号。";
    VARIABLE_WRITTEN_IN: "In `{step}` the variable `{name}` was part of a formula, so its present value is written there.",
        "`{step}` 中的变量 `{name}` 是公式的一部分，因此已写入它当前的值。";
    ARGUMENT_IS_PARAMETER: "`{step}` takes a command-line argument, which is now the parameter `{name}`.", "`{step}` 读取的命令行参数已改为参数 `{name}`。";
    FIELD_TAKEN_AS_NEW: "`{step}` takes `{name}` for a new field. If its input has one, Kettle kept that value where nothing matched.",
        "`{step}` 把 `{name}` 当作新字段。如果输入中已有该字段，Kettle 在未匹配时会保留其原值。";
}
