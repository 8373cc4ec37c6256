//! Problems of commands.

samovar_model::codes! {
    BAD_CALL: "This is not a valid call: {cause}.", "调用无效：{cause}。";
    BAD_DOCUMENT_PATH: "A pipeline must be inside the project, with a name that ends in .pipeline.yaml, which `{path}` is not.",
        "管道文件必须位于项目内且以 .pipeline.yaml 结尾，`{path}` 不符合要求。";
    CANNOT_LISTEN: "Cannot listen on port {port}: {cause}. Choose another with --port.", "无法监听端口 {port}：{cause}。请用 --port 指定其他端口。";
    DOCUMENT_EXISTS: "{path} exists already. Choose another name.", "{path} 已存在，请换一个名称。";
}
