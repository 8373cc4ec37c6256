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
    BAD_ROWS_LEFT_OUT: "{count} bad row(s) were left out, within the error limit. To keep them, set `dirty` or connect the `errors` port.",
        "已跳过 {count} 个错误行（未超过上限）。如需保留，请设置 `dirty` 或连接 `errors` 端口。";
    BAD_ROWS_SAVED: "{count} bad row(s) were left out, within the error limit, and saved. After a fix, replay them.",
        "已跳过并保存 {count} 个错误行（未超过上限）。修正后可以重放。";
    TOO_MANY_BAD_PERCENT: "{count} of the {read} rows read were bad, which is more than the error limit of {limit}%. Correct them, or connect the `errors` port.",
        "读取的 {read} 行中有 {count} 个错误行，超过了上限 {limit}%。请修正数据，或连接 `errors` 端口。";
    BAD_LOG_PATTERN: "A log pattern has no `%{name}`. Use %d, %p, %c, %t, %m and %n.", "日志格式不支持 `%{name}`。请使用 %d、%p、%c、%t、%m 和 %n。";
    RESTORE_NEEDS_ONE_TABLE: "With `restore` a pipeline has one input, which reads a database. Look other tables up with a table-lookup step.",
        "启用断点续传（`restore`）时，管道只能有一个读取数据库的输入。其他表请用数据库查询步骤关联。";
    NEEDS_ALL_ROWS: "This step needs all the rows at once, but `restore` and a replay give it only some. Move it to a pipeline of its own.",
        "此步骤需要一次拿到全部行，而断点续传和重放只会提供一部分。请把它移到单独的管道中。";
    FILE_IN_PIECES: "Each commit replaces this file, but `restore` and a replay give it only some of the rows. Write to a table, or run the whole pipeline at once.",
        "每次提交都会替换该文件，而断点续传和重放只会提供一部分行。请改为写入表，或一次性运行整个管道。";
    STREAM_REPLACES: "A stream would empty this table each time that it starts. Append or upsert instead.", "流式任务每次启动都会清空该表。请改用追加或插入更新。";
    INCREMENT_REPLACES: "The source is read incrementally, so each run leaves only its own new rows in this table. To keep the earlier ones, insert or upsert.",
        "来源是增量读取，每次运行后该表只会留下本次的新行。如需保留以前的行，请改用插入或插入更新。";
    TWO_WITNESSES: "Two databases cannot both get each row exactly once, since a crash may fall between their commits. Use `mode: upsert` for all but one.",
        "崩溃可能发生在两次提交之间，因此无法保证两个数据库都恰好写入一次。除其中一个外，请改用 `mode: upsert`。";
    ALREADY_RUNNING: "Another run is reading from this position now. Wait for it, or stop it.", "另一个运行正在从该位置读取。请等待其结束，或先停止它。";
    COPY_INTERRUPTED: "An earlier copy was interrupted, with its rows up to {position} committed. Resume it (--resume), or start over (--restart).",
        "上一次复制中断了，截至 {position} 的数据已提交。请继续（--resume），或从头开始（--restart）。";
    RESUME_DIFFERS: "The interrupted copy had other parameters, or another source or target. Resume it as it was, or start over (--restart).",
        "中断的那次复制使用了不同的参数、来源或目标。请按原样继续，或从头开始（--restart）。";
    NOTHING_LEFT: "This was committed to its end already, so nothing was done.", "此前已全部提交，本次无需执行。";
    NOT_RESUMABLE: "Without `restore` there is no position to resume from, so the whole pipeline ran.", "未设置 `restore`，没有可续传的位置，因此完整运行了整个管道。";
    WATERMARK_ELSEWHERE: "`{other}` of {document} has loaded {target} from this source up to {position}, and this step would load it all again. Set its watermark, or reset it to say that this is meant.",
        "{document} 的步骤 `{other}` 已把该来源截至 {position} 的数据写入 {target}，而此步骤会全部重新写入。请设置它的水位线；如确需从头开始，请重置水位线。";
    NO_WATERMARK: "Name a step that reads incrementally; `{name}` is none.", "请指定一个增量读取的步骤，`{name}` 不是。";
    EMPTY_WATERMARK: "A watermark cannot be empty. To start from the beginning, reset it.", "水位线不能为空。如需从头开始，请重置。";
    COMMIT_UNKNOWN: "Its commit was cut short, so its rows may or may not be in each target. Look, and if they are not, rerun just this one.",
        "此项的提交被中断，无法确定数据是否已写入每个目标。请先核对；如果没有写入，请单独重跑此项。";
    COMMIT_IN_DOUBT: "A run of {document} ended while it committed to a database and to this target. Run it again, which learns what happened.",
        "{document} 的一次运行在向数据库和该目标提交时中断。请重新运行它，以确认提交结果。";
    RESPELLED: "This field is read as {type} and later turned into text, which may not be spelled as in the file. Declare its type to say which is meant.",
        "该字段先被识别为 {type}，之后又转成文本，写法可能与文件中不同。请声明其类型予以明确。";
    NAME_TOO_LONG: "A name in {path} is longer than {limit} bytes. Shorten it.", "{path} 中有名称超过 {limit} 字节，请缩短。";
    AFTER_COMBINING: "That happened while rows were being combined, where there are no bad rows to set aside. Compute the value in a step of its own.",
        "该错误发生在多行合并的过程中，无法作为错误行单独处理。请把这项计算放到单独的步骤中。";
    READS_OWN_OUTPUT: "`{step}` would read {path} on the next run, and give its rows twice. Write it elsewhere, or narrow the pattern.",
        "下次运行时步骤 `{step}` 会读到 {path}，导致数据重复。请写到别处，或缩小通配符的范围。";
    TARGET_CHANGED: "{path} was made by something else during the run, and nothing was published. Run again.",
        "{path} 在运行期间被其他程序创建，本次未写入任何数据。请重新运行。";
    TARGET_OF_OTHER_KIND: "{path} cannot be replaced: it is a folder where a file is written, or the reverse. Choose another path.",
        "无法替换 {path}：目标是文件夹而要写入的是文件，或者相反。请换一个路径。";
    COMMIT_UNFINISHED: "The commit stopped at {path}: {cause}. Its data is safe; remove the cause, and the project's next run finishes the commit.",
        "提交在 {path} 处中断：{cause}。数据并未丢失；排除原因后，项目的下一次运行会完成这次提交。";
    STATE_UNUSABLE: "The run state in {path} cannot be used: {cause}.", "无法使用 {path} 中的运行状态：{cause}。";
    COMMIT_PENDING: "The commit has begun, and its files are safe. The project's next run finishes it, unless you delete {path} to give it up.", "提交已经开始，文件完好。本项目的下一次运行会将其完成；如要放弃，请删除 {path}。";
    STEP_IS_OFF: "No enabled hop leads to this step, so it has no rows.", "没有已启用的连线通向此步骤，因此它没有数据。";
    DISABLED_WITH_PROGRESS: "This run would count rows as loaded that the disabled hop keeps from their target. Enable the hop or delete it.",
        "被禁用的连线会使部分行到不了目标，而本次运行会把它们记为已加载。请启用或删除该连线。";
    CHECKPOINTS_DIFFER: "{target} has the rows up to `{position}`, but another output only up to `{other}`, so one would miss rows or get them twice. Set the watermark to where reading should go on.",
        "{target} 已有截至 `{position}` 的数据，而另一个输出只到 `{other}`，继续运行会漏写或重复写入。请把水位设为要继续读取的位置。";
    CHECKPOINT_TWICE: "Another step reads the same topic in the same group, and their offsets would be mixed up. Draw two hops from one step, or give each its own `group`.",
        "另一个步骤以同一个消费者组读取同一个主题，两者的偏移量会混淆。请从一个步骤连出两条线，或为它们设置不同的 `group`。";
    COMMIT_GIVEN_UP: "A target lacks the rows after {before} up to {position}, since it gave up the last commit, and other targets may have them. Set the watermark to the first to load them again, or to the second to go on without them.",
        "某个目标放弃了上一次提交，因此缺少 {before} 之后到 {position} 的数据，而其他目标可能已有这些数据。把水位线设为前者可重新写入，设为后者则跳过它们继续。";
    CALLS_TOO_DEEP: "Steps may call documents {limit} deep. Does one call itself?", "步骤对文档的调用不能超过 {limit} 层。是否有文档调用了自己？";
    NOT_A_PIPELINE: "{path} is no pipeline.", "{path} 不是管道。";
    OTHER_INPUT_COUNT: "The sub-pipeline takes {count} inputs, one for each of its `pipeline-input` steps.", "该子管道需要 {count} 个输入，每个 `pipeline-input` 步骤对应一个。";
    FAULT_IN_SUB_PIPELINE: "There is a problem in {path}, at `{name}`.", "{path} 的 `{name}` 有问题。";
}
