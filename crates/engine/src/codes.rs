//! Problems of checking, running and committing.

samovar_model::codes! {
    UNKNOWN_STEP_TYPE: "There is no step type `{name}`. The types are: {known}.", "不存在步骤类型 `{name}`。可用的类型：{known}。";
    TOO_MANY_STEPS: "A pipeline may have at most {limit} steps. Split it.", "一个管道最多包含 {limit} 个步骤，请拆分。";
    NO_STEPS: "This pipeline has no steps yet. Add an input.", "此管道还没有步骤，请先添加一个输入。";
    TOO_FEW_INPUTS: "This step needs {count} incoming hop(s). Connect it to the step(s) before it.", "此步骤需要 {count} 个输入，请连接上游步骤。";
    TOO_MANY_INPUTS: "This step takes {count} incoming hop(s). Remove the others, or merge them with a union step.",
        "此步骤只接受 {count} 个输入。请删除多余的连线，或先用合并步骤合并。";
    UNKNOWN_PORT: "`{step}` has no port `{name}`. Its ports are: {known}.", "步骤 `{step}` 没有端口 `{name}`。可用的端口：{known}。";
    NO_ERROR_ROWS: "A step that reads several inputs, or one twice, has no bad rows to pass on. Compute what may fail in a formula step before it.",
        "读取多个输入（或多次读取同一输入）的步骤无法输出错误行。请把可能失败的计算放到前面的公式步骤中。";
    SAME_TARGET: "Two steps write to {path}. Give each its own target, or merge their rows with a union step.",
        "有两个步骤都写入 {path}。请分别指定目标，或先用合并步骤合并。";
    TOO_MANY_BAD_ROWS: "There were more bad rows than the error limit of {limit}. Correct them, or connect the `errors` port.",
        "错误行数量超过了上限 {limit}。请修正数据，或连接 `errors` 端口。";
    BAD_ROWS_LEFT_OUT: "{count} bad row(s) were left out, within the error limit. To keep them, connect the `errors` port.",
        "已跳过 {count} 个错误行（未超过上限）。如需保留，请连接 `errors` 端口。";
    RESPELLED: "This field is read as {type} and later turned into text, which may not be spelled as in the file. Declare its type to say which is meant.",
        "该字段先被识别为 {type}，之后又转成文本，写法可能与文件中不同。请声明其类型予以明确。";
    NAME_TOO_LONG: "A name in {path} is longer than {limit} bytes. Shorten it.", "{path} 中有名称超过 {limit} 字节，请缩短。";
    AFTER_COMBINING: "That happened while rows were being combined, where there are no bad rows to set aside. Compute the value in a step of its own.",
        "该错误发生在多行合并的过程中，无法作为错误行单独处理。请把这项计算放到单独的步骤中。";
    READS_OWN_OUTPUT: "`{step}` would read {path} on the next run, and give its rows twice. Write it elsewhere, or narrow the pattern.",
        "下次运行时步骤 `{step}` 会读到 {path}，导致数据重复。请写到别处，或缩小通配符的范围。";
    STOPPED: "The run was stopped.", "运行已停止。";
    TARGET_CHANGED: "{path} was made by something else during the run, and nothing was published. Run again.",
        "{path} 在运行期间被其他程序创建，本次未写入任何数据。请重新运行。";
    TARGET_OF_OTHER_KIND: "{path} cannot be replaced: it is a folder where a file is written, or the reverse. Choose another path.",
        "无法替换 {path}：目标是文件夹而要写入的是文件，或者相反。请换一个路径。";
    COMMIT_UNFINISHED: "The commit stopped at {path}: {cause}. Its data is safe; remove the cause, and the project's next run finishes the commit.",
        "提交在 {path} 处中断：{cause}。数据并未丢失；排除原因后，项目的下一次运行会完成这次提交。";
    STATE_UNUSABLE: "The run state in {path} cannot be used: {cause}.", "无法使用 {path} 中的运行状态：{cause}。";
}
