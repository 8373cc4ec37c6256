//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {
    WAITS_FOR_A_WRITE: "`{later}` may rely on what `{earlier}` has done, but a run commits only at its end. Make two pipelines, and run them in a workflow.",
        "`{later}` 可能依赖 `{earlier}` 的结果，而一次运行只在结束时提交。请拆成两个管道，并在工作流中依次运行。";
    WAIT_NOT_NEEDED: "`{step}` does not wait, since no step after it uses what an earlier one writes.", "`{step}` 不再等待，因为它之后没有步骤用到前面步骤写入的内容。";
    EMPTY_TEXT_IS_DISTINCT: "`{step}` tells empty text from NULL, since the file does not list its fields.", "文件中没有列出 `{step}` 的字段，因此它会区分空文本和 NULL。";
}
