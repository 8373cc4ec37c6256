//! Problems of scripts.

samovar_model::codes! {
    BAD_SCRIPT: "This is not valid JavaScript: {cause}.", "JavaScript 语法有误：{cause}。";
    SCRIPT_TOO_LARGE: "A script may have at most {limit} KB, and nest {depth} brackets deep. Keep data in a table or a file.",
        "脚本不能超过 {limit} KB，括号嵌套不能超过 {depth} 层。请把数据放在表或文件中。";
    SCRIPT_FAILED: "The script failed at line {line} of `{part}`: {cause}.", "脚本在 `{part}` 的第 {line} 行出错：{cause}。";
    SCRIPT_ENDLESS: "The script did not end within {seconds} seconds. Look for an endless loop, or raise `time-limit-seconds`.",
        "脚本在 {seconds} 秒内没有结束。请检查是否有死循环，或调大 `time-limit-seconds`。";
    SCRIPT_LOOPS: "A loop of the script went round {limit} times. Look for an endless one.", "脚本中的循环已执行 {limit} 次，请检查是否有死循环。";
    SCRIPT_VALUE: "The script gave a value that its field cannot take: {cause}.", "脚本给出的值无法存入字段：{cause}。";
    SCRIPT_ABORTED: "The script set `trans_Status` to end the run.", "脚本通过 `trans_Status` 中止了运行。";
    NEVER_SET: "No script sets a variable `{name}`. Set it, or remove the field.", "脚本中没有为变量 `{name}` 赋值。请赋值，或删除该字段。";
}
