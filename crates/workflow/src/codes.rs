//! Problems of workflows, of the history and of schedules.

samovar_model::codes! {
    NO_ACTIONS: "This workflow has no actions yet. Add one.", "此工作流还没有动作，请先添加。";
    TOO_MANY_ACTIONS: "A workflow may have at most {limit} actions. Split it.", "一个工作流最多包含 {limit} 个动作，请拆分。";
    UNKNOWN_ACTION_TYPE: "There is no action type `{name}`. The types are: {known}.", "不存在动作类型 `{name}`。可用的类型：{known}。";
    UNKNOWN_ACTION: "There is no action `{name}`. Name one that exists.", "动作 `{name}` 不存在，请指定已有的动作。";
    UNKNOWN_HOP: "`{name}` is no kind of hop. The kinds are: {known}.", "`{name}` 不是有效的连线类型。可用的类型：{known}。";
    ENDLESS_CYCLE: "This hop goes back, and nothing on its way decides whether to go on. Put a condition or a script there, or use a loop action.",
        "这条连线构成了循环，但其中没有任何动作决定是否继续。请加入条件或脚本，或改用循环动作。";
    TOO_MANY_ROUNDS: "This went round more than {limit} times. Look for an endless loop, or raise the workflow's `max-rounds`.",
        "循环已超过 {limit} 轮。请检查是否有死循环，或调大工作流的 `max-rounds`。";
    NESTED_TOO_DEEP: "Workflows call each other more than {limit} deep. Look for one that calls itself.", "工作流的嵌套调用超过了 {limit} 层，请检查是否调用了自身。";
    TIMED_OUT: "This did not end within its {seconds} seconds, and was stopped.", "未能在 {seconds} 秒内结束，已被停止。";
    ABORTED: "The workflow was aborted. {message}", "工作流已中止。{message}";
    SCRIPT_FALSE: "The script's last value was false.", "脚本的最后一个值为假。";
    OTHER_DOCUMENT: "{path} is not a {kind}. Change the action's type, or name another document.", "{path} 不是 {kind} 文档。请更换动作类型，或指定其他文档。";
    ONE_OF: "Give exactly one of: {known}.", "以下各项必须且只能填写一个：{known}。";
    ITERATION_FAILED: "Iteration {number} failed ({values}).", "第 {number} 次迭代失败（{values}）。";
    LOOP_UNFINISHED: "{done} of {count} iterations are done, and {failed} failed. Resume the run for the rest.", "共 {count} 次迭代，已完成 {done} 次，失败 {failed} 次。继续该运行即可处理其余部分。";
    TOO_MANY_ITERATIONS: "A loop may have at most {limit} iterations.", "一个循环最多包含 {limit} 次迭代。";
    LIST_CHANGED: "The loop's values hold passwords, so they were found anew, and are not those of the interrupted run. Start over.",
        "循环的取值中含有密码，因此需要重新获取，但结果与中断的那次运行不同。请从头开始。";
    SECRET_NOT_KEPT: "This was committed before, but what it passed on held a password, and was not stored. Fetch that in a pipeline that writes nothing.",
        "此项此前已提交，但它传出的内容含有密码，因此未被保存。请改用不写入数据的管道来获取这些内容。";
    FAILED_BEFORE: "This failed before, and was not run again.", "此项此前已失败，本次未重新运行。";
    NO_FILE: "No file matches {path}.", "没有与 {path} 匹配的文件。";
    FOLDER_EXISTS: "{path} exists already, and `strict` is set.", "{path} 已存在，而且设置了 `strict`。";
    FILE_EXISTS: "{path} exists already. Set `overwrite` to replace it.", "{path} 已存在。如需替换，请设置 `overwrite`。";
    IS_A_FOLDER: "{path} is a folder. Set `folders` to take it with all that it holds.", "{path} 是文件夹。如需连同其中的内容一起处理，请设置 `folders`。";
    SEVERAL_TO_ONE: "Several files would become {path}. End `to` in `/` to name a folder, and give the files different names.",
        "多个文件将被写成同一个 {path}。请让 `to` 以 `/` 结尾表示文件夹，并确保文件名各不相同。";
    PATH_PROTECTED: "{path} holds the project or its run state, or is the file's own place. Check the path and its parameters.",
        "{path} 包含项目本身或其运行状态，或与源位置相同。请检查路径及其中的参数。";
    EMPTY_IN_PATH: "`{name}` is empty, so this path is not the one that was meant.", "`{name}` 为空，因此该路径并非预期的路径。";
    COMMAND_FAILED: "The command ended with {status}. {output}", "命令结束，状态为 {status}。{output}";
    CANNOT_START: "The command cannot be started: {cause}.", "无法启动命令：{cause}。";
    OUTPUT_TOO_LARGE: "A variable takes at most {limit} MB of output. Write it to a file.", "变量最多只能保存 {limit} MB 的输出，请改为写入文件。";
    REQUEST_FAILED: "The request to {url} failed: {cause}.", "请求 {url} 失败：{cause}。";
    MAIL_FAILED: "The mail was not sent: {cause}.", "邮件未能发出：{cause}。";
    BAD_MAIL_ADDRESS: "This is not a mail address. Write name@example.com, or Name <name@example.com>.", "这不是有效的邮件地址。请写成 name@example.com 或 姓名 <name@example.com>。";
    BAD_MAIL_SERVER: "Write the server as smtps://host:465, or smtp://host:587, with no user or password.", "服务器请写成 smtps://主机:465 或 smtp://主机:587，不要包含用户名和密码。";
    VARIABLE_NOT_SET: "The environment variable {variable} is not set.", "环境变量 {variable} 未设置。";
    HAD_BAD_ROWS: "Its pipelines had {count} bad row(s). The run's log names them.", "其中的管道共有 {count} 个错误行，详见运行日志。";
    UNKNOWN_RUN: "The history has no run `{name}`.", "运行历史中没有 `{name}`。";
    UNKNOWN_KEY: "That run's ledger has no entry `{name}`.", "该运行的台账中没有 `{name}`。";
    RUN_IS_LIVE: "That run is under way, in this program or another. Wait for it, or stop it there.", "该运行正在本程序或其他程序中进行。请等待其结束，或在那里停止它。";
    RUN_UNFINISHED: "The run {run} with these parameters has committed some rows and did not finish. Resume it (--resume), or start over (--restart).",
        "使用相同参数的运行 {run} 已提交部分数据但尚未完成。请继续（--resume），或从头开始（--restart）。";
    BAD_CRON: "This is not a cron expression: {cause}. Write `minute hour day month weekday`, or Quartz's form with seconds first.",
        "这不是有效的 cron 表达式：{cause}。请写成“分 时 日 月 周”，或以秒开头的 Quartz 格式。";
    NEVER_FIRES: "This names no time to come.", "该表达式不会再触发。";
    UNKNOWN_SCHEDULE: "There is no schedule `{name}`. The schedules are: {known}.", "调度 `{name}` 不存在。现有的调度：{known}。";
    TIMES_MISSED: "The times from {first} to {last} were not run, as the schedule's `{rule}` says. Backfill runs them.",
        "按照调度的 `{rule}` 规则，{first} 至 {last} 的触发未被执行。可以通过补数运行它们。";
    TOO_MANY_TIMES: "A backfill may have at most {limit} runs. Take a shorter range.", "一次补数最多包含 {limit} 次运行，请缩小日期范围。";
    SQL_OR_FILE: "Give either `sql` or `file`.", "`sql` 与 `file` 只能二选一。";
    NOT_A_PAIR: "This is not key=value. Put `;` between the pairs.", "这不是 键=值。多个键值对之间请用 `;` 分隔。";
    NO_DATA_SOURCE: "Write the connection's name, a dot, and then the table or the topic.", "请写成 数据源.表名 或 数据源.主题名。";
    NOT_ONE_FORMAT: "{path} must hold files of one format, JSON, CSV, Parquet or ORC, and no folders.", "{path} 中必须是同一种格式（JSON、CSV、Parquet 或 ORC）的文件，且不能有子目录。";
    NOT_AN_AMOUNT: "`{name}` needs an amount, such as 2 or 1g.", "`{name}` 应为数量，例如 2 或 1g。";
    SPARK_OPTION_IGNORED: "`{name}` means nothing without Spark, and is ignored.", "不使用 Spark 时 `{name}` 不起作用，已被忽略。";
    NO_PERIOD: "There is no period to aggregate: the cron never fires in this time. Check the range and the cron.", "没有可统计的周期：这段时间内 cron 从未触发。请检查时间范围和 cron。";
    TOO_MANY_PERIODS: "The range has more than {limit} periods. Backfill it in parts.", "该范围内的周期超过 {limit} 个，请分段补录。";
    NO_CRON_FOR_PERIODS: "Periods are counted back over a cron, and this workflow has no one schedule that gives it. Add a schedule, or set the action's `cron`.",
        "多个周期需要按 cron 向前推算，但无法确定此工作流的调度。请添加调度，或设置该动作的 `cron`。";
    NOT_ONE_INCREMENTAL: "{path} must be a pipeline with one incremental `table-input`, whose watermark is then set.", "{path} 必须是恰好含有一个增量 `table-input` 的管道，才能设置其水位线。";
    SEVERAL_FEED_TABLE: "Several pipelines load this table incrementally, and its maximum says nothing of each. Name one in `pipeline`.",
        "有多个管道增量写入此表，它的最大值不能代表其中每一个。请在 `pipeline` 中指定一个。";
    ITERATIONS_ALIKE: "The pipeline uses none of the iteration's values, so each iteration would load the same rows. Give one of its parameters ({known}) a value such as `${{name}}`.",
        "该管道没有用到循环的任何取值，每次迭代都会加载相同的行。请把它的某个参数（{known}）设为 `${{name}}` 这样的值。";
    NOT_ONE_FILE_OUTPUT: "`{name}` must run a pipeline that has one CSV, JSON, Parquet or ORC output. Without `upstream`, the result rows are loaded.",
        "`{name}` 运行的管道必须恰好有一个 CSV、JSON、Parquet 或 ORC 输出。不设置 `upstream` 时加载结果行。";
    NO_RESULT_ROWS: "There is nothing to load: no action has passed on result rows. Set `upstream` or `path`.", "没有可加载的数据：之前的动作没有传递结果行。请设置 `upstream` 或 `path`。";
    RUNS_ONLY_FOR_REAL: "This step runs another document, which may write, so only a real run goes past it.", "此步骤会运行另一个文档，可能写入数据，因此只有正式运行才能经过它。";
}
