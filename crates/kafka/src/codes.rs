//! Problems of Kafka.

samovar_model::codes! {
    BAD_KAFKA_URL: "`{url}` is not a Kafka URL. Write kafka://user@host:9092,host:9092?property=value, where the user and the properties are optional.",
        "`{url}` 不是有效的 Kafka URL。请写成 kafka://用户@主机:9092,主机:9092?属性=值，其中用户和属性可以省略。";
    KAFKA_PROPERTY: "The connection's `{name}` cannot be used: {cause}.", "无法使用连接中的 `{name}`：{cause}。";
    KAFKA_PROPERTY_FIXED: "`{name}` cannot be set, since reading and writing each row once depends on it.", "不能设置 `{name}`：每行恰好读写一次依赖于它。";
    KAFKA_UNREACHABLE: "Kafka at {server} cannot be reached: {cause}. Check the address, and whether it needs TLS or a login.",
        "无法连接 {server} 上的 Kafka：{cause}。请检查地址，以及是否需要 TLS 或登录。";
    KAFKA_FAILED: "Kafka at {server} has refused: {cause}.", "{server} 上的 Kafka 拒绝了请求：{cause}。";
    NO_SUCH_TOPIC: "There is no topic `{name}`. Check the name, or create it first.", "没有主题 `{name}`。请检查名称，或先创建该主题。";
    BAD_TOPIC: "`{name}` is not a topic's name, which has only letters, digits, `.`, `_` and `-`.", "`{name}` 不是有效的主题名，只能包含字母、数字、`.`、`_` 和 `-`。";
    OFFSETS_DELETED: "The next message of {partition} is {offset}, but the broker has deleted all before {earliest}, so messages were lost. To go on without them, set the watermark to `{position}`.",
        "{partition} 的下一条消息是 {offset}，但 {earliest} 之前的消息已被 Kafka 删除，数据已经丢失。若要跳过它们继续，请把水位设为 `{position}`。";
    OFFSETS_AHEAD: "The next message of {partition} is {offset}, but it ends at {end}: the topic has been made anew, or cut. Reset the watermark, or set it to where reading should go on.",
        "{partition} 的下一条消息是 {offset}，但该分区只到 {end}：主题已被重建或截断。请重置水位，或把它设为要继续读取的位置。";
    BAD_OFFSETS: "`{text}` is not a place in these topics. Write topic,partition:offset,… with `;` between topics, as in `orders,0:120,1:98`.",
        "`{text}` 不是这些主题中的有效位置。请写成 主题,分区:偏移量,…，主题之间用 `;` 分隔，例如 `orders,0:120,1:98`。";
    NO_GROUP: "`start: group` needs a `group`.", "从消费者组的位置开始读取时，必须填写 `group`。";
    GROUP_NOT_TOLD: "The rows are committed, but the group `{name}` was not told the offsets: {cause}. Only its lag as others see it is affected.",
        "数据已提交，但未能把偏移量提交给消费者组 `{name}`：{cause}。这只影响其他工具看到的消费延迟。";
    ONE_CHARACTER: "The delimiter of a message is one ASCII character.", "消息的分隔符只能是一个 ASCII 字符。";
    RAW_NEEDS_FIELD: "Choose the `value-field` that is sent.", "请选择要发送的字段（`value-field`）。";
    MESSAGE_TOO_LARGE: "The message has {bytes} bytes, which is more than the connection's `message.max.bytes`. Raise that, and the topic's own limit.",
        "消息有 {bytes} 字节，超过了连接的 `message.max.bytes`。请调大该值以及主题自身的限制。";
}
