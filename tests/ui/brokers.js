// librdkafka's mock cluster on loopback, which Python holds and fills.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { python } from "./databases.js";

const CLUSTER = `
import json, sys
from confluent_kafka import Producer
producer = Producer({"test.mock.num.brokers": 1, "log_level": 3})
[broker] = producer.list_topics(timeout=30).brokers.values()
print(f"{broker.host}:{broker.port}", flush=True)
for line in sys.stdin:
    topic, messages = json.loads(line)
    for message in messages:
        producer.produce(topic, message, partition=0)
    print(producer.flush(), flush=True)
`;

/** `send` adds messages to a topic's first partition, and makes the topic if it is missing. */
async function startBrokers() {
  const cluster = spawn(python(), ["-X", "utf8", "-c", CLUSTER], { stdio: ["pipe", "pipe", "inherit"] });
  const ended = once(cluster, "exit");
  function stop() {
    cluster.stdin.end();
    return ended;
  }
  const lines = createInterface(cluster.stdout)[Symbol.asyncIterator]();
  async function answer() {
    const { value, done } = await lines.next();
    if (done) throw new Error("The mock cluster has ended.");
    return value;
  }
  const servers = await answer();
  function send(topic, ...messages) {
    const texts = messages.map((message) => (typeof message === "string" ? message : JSON.stringify(message)));
    cluster.stdin.write(`${JSON.stringify([topic, texts])}\n`);
    return answer();
  }
  return { servers, url: `kafka://${servers}`, send, stop };
}

/** Gives `open` the brokers, which outlast what it opens: Samovar waits for brokers that go away in mid-request. */
export async function withBrokers(test, open) {
  const brokers = await startBrokers();
  try {
    return { ...brokers, ...(await open(brokers)) };
  } finally {
    test.after(brokers.stop);
  }
}
