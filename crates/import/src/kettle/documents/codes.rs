//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {
    XLSX_FOR_XLS: "`{step}` writes an xlsx file, and its name ends so, where Kettle writes xls.", "`{step}` 写出 xlsx 文件（文件名也以此结尾），而 Kettle 写出的是 xls。";
    WEB_PASSWORD_LEFT_OUT: "The password of `{step}` is in no file. Set the environment variable {variable}.", "`{step}` 的密码没有写入任何文件。请设置环境变量 {variable}。";
}
