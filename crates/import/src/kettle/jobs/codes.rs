//! What works otherwise in a job.

samovar_model::codes! {
    NO_START: "The job has no Start entry, so Kettle would not run it.", "作业没有“开始”作业项，Kettle 无法运行它。";
    ENTRY_NOT_REACHED: "No enabled hop leads from Start to `{name}`, so it is left out.", "从“开始”没有启用的连线通向 `{name}`，因此没有导入。";
    START_IS_SCHEDULE: "`{step}` waits for its times, but a run of the workflow goes through it once, at once. They are those of a schedule `{cron}`, which an import adds switched off.",
        "`{step}` 会等待设定的时间，而工作流每次运行只立即执行一遍。这些时间对应调度 `{cron}`，导入时会添加该调度，但不启用。";
    START_NOT_SCHEDULED: "`{step}` repeats the job at times that no cron expression has, but a run of the workflow goes through it once, at once. Add a schedule.",
        "`{step}` 重复作业的时间无法用 cron 表达式表示，而工作流每次运行只立即执行一遍。请添加调度。";
    PARALLEL_TAKES_TURNS: "Some of the job's branches run one after another, so here all of them do.", "作业中有些分支是依次运行的，因此这里所有分支都依次运行。";
    MAIL_WITHOUT_LOG: "`{step}` sends its comment, without Kettle's account of the job.", "`{step}` 只发送其中的注释，不附带 Kettle 生成的作业报告。";
    LOG_FILE_NOT_WRITTEN: "`{step}` writes no log file of its own. Its messages are in the run's history.", "`{step}` 不再写单独的日志文件，其消息保存在运行历史中。";
}
