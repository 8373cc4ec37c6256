export const KAFKA_INPUT = "kafka-input";
export const KAFKA_OUTPUT = "kafka-output";
