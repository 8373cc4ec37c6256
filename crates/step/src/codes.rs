//! Problems of fields, values and formulas.

use arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use samovar_model::{Problem, Problems};

pub use samovar_model::codes::STOPPED;

samovar_model::codes! {
    UNKNOWN_FIELD: "There is no field `{name}`. The fields are: {known}.", "字段 `{name}` 不存在。现有字段：{known}。";
    DUPLICATE_FIELD: "Two fields would be named `{name}`. Rename one.", "将出现两个名为 `{name}` 的字段，请重命名其中一个。";
    NO_FIELDS: "This step would have no fields. Give it at least one.", "此步骤没有任何字段，请至少保留一个。";
    UNKNOWN_TABLE: "There is no table `{name}`. The tables are: {known}.", "表 `{name}` 不存在。现有的表：{known}。";
    UNKNOWN_FUNCTION: "There is no function `{name}`. The formula reference lists the functions.", "函数 `{name}` 不存在，请查阅公式函数列表。";
    WRONG_ARGUMENTS: "`{name}` is called as {usage}.", "`{name}` 的用法是 {usage}。";
    BAD_PATTERN: "`{pattern}` is not a regular expression that Samovar can use: {cause}.", "`{pattern}` 不是可用的正则表达式：{cause}。";
    NO_SUCH_GROUP: "`{pattern}` has no group {group}. Group 0 is the whole match.", "`{pattern}` 中没有第 {group} 个分组。0 表示整个匹配。";
    BAD_TEMPLATE: "`{template}` does not fit its values. Use %s for any value, %d or %x for a whole number, and %f for a number.",
        "`{template}` 与参数不匹配。%s 用于任意值，%d 和 %x 用于整数，%f 用于数字。";
    JSON_WILDCARD: "The path `{path}` cannot use `*`. Name one member or index.", "路径 `{path}` 不支持 `*`，请写明成员名或下标。";
    NO_SUCH_UNIT: "`{name}` does not know `{unit}`. Use one of: {known}.", "`{name}` 不支持 `{unit}`。可用的值：{known}。";
    JOIN_NEEDS_ON: "USING and NATURAL cannot say here which side a key comes from. Join with ON, and name the fields.",
        "此处的 USING 或 NATURAL 无法确定关联字段取自哪一侧。请改用 ON 关联，并写明字段。";
    COPIES_NOT_COUNTED: "{operator} ALL is not available. Leave out ALL, or number the copies of each row with row_number() first.",
        "不支持 {operator} ALL。请去掉 ALL，或先用 row_number() 为重复行编号。";
    BAD_SYNTAX: "This is not valid SQL: {cause}.", "SQL 语法有误：{cause}。";
    BAD_FORMULA: "This cannot be computed as written: {cause}.", "无法按当前写法计算：{cause}。";
    FORMULA_TOO_DEEP: "This nests more than {limit} operations deep. Split it into several fields.", "嵌套超过 {limit} 层，请拆分为多个字段。";
    FORMULA_TOO_LARGE: "This formula is too large to compute in one piece. Split it into several fields.", "公式过于庞大，请拆分为多个字段。";
    RESULT_TOO_LONG: "`{name}` would make a text of over {limit} MB. Check its count.", "`{name}` 生成的文本将超过 {limit} MB。请检查长度参数。";
    CONSTANT_PLACES: "The places to round to must be a whole number from -38 to 38, written out.", "保留的小数位数必须是 -38 到 38 之间的整数常量。";
    NOT_A_QUERY: "Only one SELECT query can run here.", "此处只能执行一条 SELECT 查询。";
    AGGREGATE_HERE: "This works on many rows at once. Use it in a group step or an sql step.", "该表达式作用于多行，请在分组或 SQL 步骤中使用。";
    NOT_A_WINDOW: "`{name}` cannot be used with OVER. Use first_value over an ordered window.", "`{name}` 不能与 OVER 一起使用。请在排序的窗口上使用 first_value。";
    IN_QUERY_HERE: "IN with a subquery works only in WHERE or HAVING, and NOT IN only on a field, between ANDs, with a subquery that stands alone. Use EXISTS or a join.",
        "带子查询的 IN 只能用在 WHERE 或 HAVING 中，NOT IN 还要求左侧含字段、只用 AND 连接且子查询不引用外层。请改用 EXISTS 或关联。";
    NOT_A_CONDITION: "A condition must be true or false, but this is {type}. Compare it with something.", "条件的结果必须是真或假，而此处是 {type}。请写成比较表达式。";
    WRONG_OPERANDS: "`{operator}` does not work on {left} and {right}. Cast one of them.", "`{operator}` 不能用于 {left} 和 {right}，请先转换类型。";
    NO_COMMON_TYPE: "{left} and {right} have no common type. Cast one of them.", "{left} 与 {right} 没有公共类型，请先转换其中之一。";
    CANNOT_CONVERT: "{from} cannot become {type}. Compute the value with a formula.", "{from} 无法转换为 {type}，请改用公式计算。";
    MASK_NOT_USED: "A mask needs a date or a number on one side, and text on the other. Remove it.", "格式只适用于文本与日期、数字之间的转换，请删除它。";
    BAD_NUMBER_MASK: "`{mask}` is not a number mask. Write it like #,##0.00, 0.0% or #.##0,00.", "`{mask}` 不是有效的数字格式。示例：#,##0.00、0.0%、#.##0,00。";
    BAD_NUMBER_PATTERN: "`{mask}` is not a pattern for numbers. Write it like #,##0.00, 0.0% or 0.00;(0.00), without an exponent.",
        "`{mask}` 不是有效的数字模式。示例：#,##0.00、0.0%、0.00;(0.00)，不支持指数。";
    NO_SUCH_ZONE: "{name} is not a time zone, such as Asia/Shanghai.", "{name} 不是时区。示例：Asia/Shanghai。";
    MAY_NOT_FIT: "Some {from} values do not fit {type}, and would be bad rows.", "部分 {from} 值无法放入 {type}，这些行将成为错误行。";
    NOT_OF_TYPE: "This is not a valid {type}. Correct the value, give the field a mask or another type, or connect the `errors` port.",
        "该值不是有效的 {type}。请修正数据、为字段指定格式或其他类型，或连接 `errors` 端口。";
    NOT_OF_MASK: "This is not a {type} in the form {mask}. Correct the value or the mask, or connect the `errors` port.",
        "该值不是 {mask} 格式的 {type}。请修正数据或格式，或连接 `errors` 端口。";
    OUT_OF_RANGE: "This is too large for {type}. Use a wider type, or connect the `errors` port.", "该值超出 {type} 的范围。请改用更大的类型，或连接 `errors` 端口。";
    WOULD_LOSE_DIGITS: "{type} would lose part of this value. Use a wider type, round it in a formula, or connect the `errors` port.",
        "转换为 {type} 会丢失部分数值。请改用更精确的类型、先用公式取整，或连接 `errors` 端口。";
    DIVISION_BY_ZERO: "Division by zero. Use try_divide or a condition, or connect the `errors` port.", "除数为零。请使用 try_divide 或加上条件判断，或连接 `errors` 端口。";
    OVERFLOW: "The result is too large for {type}. Cast to a wider type first.", "结果超出 {type} 的范围，请先转换为更大的类型。";
    CANNOT_COMPUTE: "This could not be computed: {cause}.", "计算失败：{cause}。";
    OUT_OF_MEMORY: "This step needs more memory than the run may use. Raise it with --memory. ({cause})", "此步骤所需内存超过了上限，请用 --memory 调大。（{cause}）";
    UNKNOWN_COLUMN: "The target has no column `{name}`. Its columns are: {known}.", "目标中没有列 `{name}`。现有的列：{known}。";
    COLUMN_NOT_MAPPED: "No field fills the column `{name}`. Add a field of that name, or map one to it.", "没有字段对应列 `{name}`。请添加同名字段，或手动映射。";
    FIELD_NOT_MAPPED: "The target has no column for {fields}, which will not be written. Drop them in a select step to say that this is meant.",
        "目标中没有与 {fields} 对应的列，这些字段不会写入。如果确实不需要，请用选择字段步骤删除。";
    WRONG_FIELD_COUNT: "By position, {fields} fields cannot fill {columns} columns. Choose the fields in a select step, or map by name.",
        "同行映射时，{fields} 个字段无法对应 {columns} 列。请先用选择字段步骤调整，或改用同名映射。";
    WIDENED: "A later value did not fit the type guessed from the first rows, so the run started again with {type}. Declare the type to save that time.",
        "后面的值超出了按前几行推断的类型，已改用 {type} 重新运行。声明字段类型可避免重跑。";
    SPARK_LACKS: "Spark has nothing that means the same as `{name}`.", "Spark 中没有与 `{name}` 含义相同的写法。";
    NOT_ON_CLUSTER: "The cluster cannot reach {name}.", "集群无法访问 {name}。";
}

pub fn stopped() -> Problems {
    Problem::new(STOPPED).into()
}

/// Carries problems through DataFusion. [`from_datafusion`] takes them out again.
pub fn to_datafusion(problems: impl Into<Problems>) -> DataFusionError {
    DataFusionError::External(Box::new(problems.into()))
}

/// The problems inside `error`, or else `code` with DataFusion's words as its cause.
pub fn from_datafusion(error: DataFusionError, code: &'static samovar_model::Code) -> Problems {
    let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
    if let Some(problems) = causes.find_map(|cause| cause.downcast_ref::<Problems>()) {
        return problems.clone();
    }
    let root = error.find_root();
    let message = root.message();
    let cause = message.lines().next().unwrap_or_default().trim_end_matches(['.', ' ']);
    match root {
        DataFusionError::ResourcesExhausted(_) => Problem::because(OUT_OF_MEMORY, cause).into(),
        _ => Problem::because(code, cause).into(),
    }
}

/// For an error met while planning.
pub fn planning(error: DataFusionError) -> Problems {
    from_datafusion(error, BAD_FORMULA)
}

/// For an error met while running.
pub fn running(error: DataFusionError) -> Problems {
    from_datafusion(error, CANNOT_COMPUTE)
}

pub fn arrow(error: ArrowError) -> Problems {
    running(error.into())
}
