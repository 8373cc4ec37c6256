//! Problems of spatial data.

samovar_model::codes! {
    EXPECTED_HERE: "At character {position}, near `{near}`: {expected} is expected.", "第 {position} 个字符处（`{near}` 附近）应为 {expected}。";
    WRONG_HERE: "At character {position}, near `{near}`: {cause}", "第 {position} 个字符处（`{near}` 附近）：{cause}";
    EXPRESSION_TOO_DEEP: "It is nested more than {limit} deep. Simplify it.", "嵌套超过 {limit} 层，请简化。";
    UNKNOWN_TRANSFORM: "There is no function `{name}` that takes these arguments.", "没有接受这些参数的函数 `{name}`。";
    NEEDS_CONSTANT: "`{name}` needs its pattern as text in quotes.", "`{name}` 的模式必须是带引号的文本。";
    FIELDS_IN_CIRCLE: "The field `{name}` depends on itself.", "字段 `{name}` 依赖于自身。";
    BAD_CONVERTER: "This is not a converter that can be read: {cause}.", "无法读取此转换配置：{cause}。";
    WHICH_CONVERTER: "The file has the converters {known}. Name one of them in `converter-name`, or name the table after it.", "文件中有多个转换器：{known}。请在 `converter-name` 中指定一个，或让表与其同名。";
    NOT_OF_KIND: "It is not a valid {type}.", "不是有效的 {type}。";
    BAD_GEOMETRY: "It is not a geometry of longitudes and latitudes: {cause}.", "不是由经纬度构成的有效几何对象：{cause}。";
    NO_SUCH_CELL: "The record has no ${number}. Check the delimiter and the quotes.", "该记录没有 ${number}，请检查分隔符和引号。";
    VALUE_REQUIRED: "It has no value, and needs one.", "缺少必需的值。";
    TRANSFORM_FAILED: "`{name}` has no result for this value.", "`{name}` 无法处理该值。";
    NOT_A_GEOMETRY_FIELD: "A geometry is WKB in a binary field, or WKT in a text field, and this is a {type}.", "几何字段必须是二进制的 WKB 或文本的 WKT，而该字段的类型是 {type}。";
    NO_GEOMETRY: "There is no geometry. Name its field in `geometries`.", "没有几何字段，请在 `geometries` 中指定。";
    NO_SPATIAL_TABLE: "The warehouse has no spatial table `{name}`.", "数仓中没有时空表 `{name}`。";
    BAD_SPATIAL_NAME: "`{name}` cannot name a file. Use letters, digits, `_` and `-`.", "`{name}` 不能用作文件名，请使用字母、数字、`_` 和 `-`。";
    FOREIGN_GEOPARQUET: "{path} does not have the columns and the order of a table that Samovar has written, so it can only be read.",
        "{path} 的列或行序与 Samovar 写出的表不符，因此只能读取。";
    EXPORT_OVER_PROJECT: "An export replaces all that is in {path}, which holds a project, its tables or your home. Give it a folder of its own.",
        "导出会替换 {path} 中的全部内容，而其中包含项目、项目的表或你的主目录。请为导出指定单独的目录。";
    FINER_THAN_MILLIS: "GeoMesa's Avro holds milliseconds, and this time has more digits. Choose another format.", "GeoMesa 的 Avro 只保存到毫秒，而该时间的精度更高。请改用其他格式。";
    NOT_IN_XML: "XML cannot hold this text's control characters. Choose another format.", "XML 无法保存该文本中的控制字符，请改用其他格式。";
}
