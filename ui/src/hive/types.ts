export const HIVE_INPUT = "hive-input";
export const HIVE_OUTPUT = "hive-output";
