//! Problems of imports, and their notes.

samovar_model::codes! {
    NOT_IMPORTABLE: "Only the transformations and jobs of Kettle, the pipelines and workflows of Hop, and the JSON jobs of ChunJun, DataX and Addax can be imported.",
        "只能导入 Kettle 的转换和作业、Hop 的管道和工作流，以及 ChunJun、DataX 和 Addax 的 JSON 任务。";
    JOB_TOO_LARGE: "A job's file may have {limit} MB.", "任务文件不能超过 {limit} MB。";
    JOB_IN_OTHER_ENCODING: "The file is not in the encoding that it declares, or in UTF-8 if it declares none. Save it as UTF-8.",
        "文件的编码与其声明的不符（未声明时应为 UTF-8）。请另存为 UTF-8。";
    BAD_JOB_JSON: "This is not JSON: {cause}. A parameter outside quotes needs its value (-p NAME=VALUE).", "不是有效的 JSON：{cause}。引号之外的参数需要传入取值（-p 名称=值）。";
    NOT_A_JOB: "This is no job: it has no `job.content` with a `reader` and a `writer`.", "这不是任务文件：缺少含 `reader` 和 `writer` 的 `job.content`。";
    PLUGIN_LACKING: "Samovar has no counterpart of `{name}`.", "Samovar 没有与 `{name}` 对应的步骤。";
    OPTION_LACKING: "Samovar has no counterpart of `{name}` with the value {text}.", "Samovar 不支持 `{name}` 取值为 {text} 的用法。";
    OPTION_NEEDED: "`{name}` is missing.", "缺少 `{name}`。";
    DIALECT_CHOSEN: "It was read as a job of {name}. If it is not, use `samovar import --dialect`.", "已按 {name} 任务读取。如有不符，请用 `samovar import --dialect` 指定。";
    PASSWORD_LEFT_OUT: "The password of `{name}` is in no file. Set the environment variable {variable}, or keep it in the keyring.",
        "连接 `{name}` 的密码没有写入任何文件。请设置环境变量 {variable}，或把它存入系统钥匙串。";
    NO_ERROR_LIMIT: "Without a number in `errorLimit`, {name} leaves out any number of bad rows. So does this, but it saves them.", "`errorLimit` 中未设置阈值时，{name} 会跳过任意数量的脏数据。这里同样跳过，但会把它们保存下来。";
    PUSHGATEWAY_UNKNOWN: "The Pushgateway's address is in Flink's configuration, not in the job. No metrics are sent until you set `metrics.pushgateway`.", "Pushgateway 的地址在 Flink 的配置中，不在任务里。设置 `metrics.pushgateway` 之后才会发送指标。";
    WATERMARK_KEPT: "Each run goes on where the last one ended, so `startLocation` counts only as a lower bound.", "每次运行都从上一次结束的位置继续，因此 `startLocation` 只作为下界。";
    REPLACE_IS_UPSERT: "`replace` has become an upsert, so the columns that are not written keep their values.", "`replace` 已转换为插入/更新，未写入的列会保留原值。";
    ONE_FILE_WRITTEN: "A run's rows go into one file, named after {path}. A text value that holds the delimiter, a quote or a line break, or that equals the text for NULL, is quoted.",
        "每次运行的所有行写入同一个文件，文件名取自 {path}。文本中含有分隔符、引号或换行的值，以及与 NULL 标记相同的值，会加上引号。";
    OFFSETS_IN_TARGET: "Offsets are kept with the target's rows, and `mode` counts only for the first run. A malformed message is a bad row.",
        "偏移量随目标的数据一起保存，`mode` 只对首次运行有效。格式错误的消息是错误行。";
    BAD_XML: "This is not XML: {cause}.", "不是有效的 XML：{cause}。";
    XML_TOO_DEEP: "Its elements may be nested {limit} deep.", "元素的嵌套不能超过 {limit} 层。";
    TOO_MANY_KETTLE_STEPS: "It may have {limit} steps.", "步骤不能超过 {limit} 个。";
    HOPS_IN_A_CIRCLE: "The hops that lead to `{name}` go round in a circle.", "通向 `{name}` 的连线构成了环。";
    INPUTS_LACKING: "Samovar has no counterpart of this step with {count} such inputs.", "Samovar 不支持此步骤有 {count} 个这类输入的用法。";
    INPUTS_DIFFER: "Its inputs have different fields, so Kettle's result depends on which row comes first. Give them the same fields.",
        "各输入的字段不同，Kettle 的结果取决于哪一行先到。请让各输入的字段一致。";
    MAY_REPLACE_A_FIELD: "`{step}` adds `{name}`. If its input has such a field, it is replaced, where Kettle adds `{name}_1`.",
        "`{step}` 会新增 `{name}`。如果输入中已有同名字段，它将被替换，而 Kettle 会新增 `{name}_1`。";
    ERROR_HOP_LACKING: "The bad rows of the steps that this one becomes would lack some of its incoming fields, so its error hop is not imported.",
        "此步骤转换而成的各步骤，其错误行会缺少部分输入字段，因此无法导入它的错误处理连线。";
    ERROR_ROWS_AS_TEXT: "The error rows of `{step}` have each value as the text that was read.", "`{step}` 的错误行中，每个值都是读到的原始文本。";
    LINK_NOT_FOUND: "`{step}` runs {path}, which is not there.", "`{step}` 要运行的 {path} 不存在。";
    LINK_TO_ORIGINAL: "`{step}` runs {path} as it stands. Import a folder that holds both to convert that too.", "`{step}` 会直接运行原文件 {path}。导入同时包含两者的文件夹，即可一并转换。";
    PARAMETER_NOT_PASSED: "`{step}` does not pass `{name}`, which the document that it runs never mentions.", "`{step}` 不再传入 `{name}`，因为它运行的文档没有用到这个名称。";
    SECRET_VARIABLE_LEFT_OUT: "The value of `{name}` is secret, and is in no file. Give it to each run with `-p`.", "`{name}` 的取值属于机密，没有写入任何文件。请在每次运行时用 `-p` 传入。";
    EMPTY_TEXT_DIFFERED: "Your Kettle tells empty text from NULL, but the imported steps follow its default, and do not.", "您的 Kettle 设置为区分空文本和 NULL，而导入的步骤遵循 Kettle 的默认行为，不作区分。";
    TYPE_UNKNOWN: "What this step does depends on the type of `{name}`, which the file does not tell.", "此步骤的行为取决于 `{name}` 的类型，而文件中没有给出。";
    TYPE_LACKING: "Samovar has no counterpart of this step for `{name}`, which is a {type}.", "`{name}` 的类型是 {type}，Samovar 不支持对它使用此步骤。";
    FIELDS_UNKNOWN: "This step needs the list of all incoming fields, which the file does not tell.", "此步骤需要全部输入字段的列表，而文件中没有给出。";
    STEP_WITHOUT_HOPS: "`{name}` has no enabled hop and did nothing, so it is left out.", "`{name}` 没有启用的连线，不起作用，因此没有导入。";
    FIGURES_UNKNOWN: "`{step}` gives each run's time and result. Its counts of lines and its log are NULL.", "`{step}` 会给出每次运行的耗时和结果，各项行数和日志为 NULL。";
}
