//! Why such a step is not imported, and what works otherwise.

samovar_model::codes! {
    WRITTEN_BY_TYPE: "`{step}` lists no fields, and the file does not tell all their types. Those are written unpadded, and their numbers with all their digits.",
        "`{step}` 没有列出字段，文件中也没有给出全部字段的类型。这些字段写出时不补齐长度，数值保留全部位数。";
    SPACE_FOR_SIGN: "`{step}` writes a space before a whole number that has no mask, as the Kettle that saved it did. Kettle 7 and later write none.",
        "`{step}` 会在没有格式的整数前写一个空格，与保存它的 Kettle 版本一致。Kettle 7 及更高版本不写这个空格。";
}
