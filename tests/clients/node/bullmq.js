import assert from "node:assert/strict";
import { test } from "node:test";
import { FlowProducer, Queue, QueueEvents, Worker } from "bullmq";

const url = new URL(process.env.REDIS_URL);
const connection = { host: url.hostname, port: Number(url.port) };

// A queue named after the test, with a worker, for as long as the test runs.
async function open(t, processor, concurrency = 1) {
  const queue = new Queue(t.name, { connection });
  const events = new QueueEvents(t.name, { connection, lastEventId: "0" });
  const worker = new Worker(t.name, processor, { connection, concurrency });
  const errors = [];
  const parts = [worker, events, queue];
  parts.forEach((part) => part.on("error", (error) => errors.push(error)));
  t.after(async () => {
    await Promise.all(parts.map((part) => part.close()));
    assert.deepEqual(errors, []);
  });
  await Promise.all(parts.map((part) => part.waitUntilReady()));
  queue.setMaxListeners(0);
  events.setMaxListeners(0);
  return { queue, result: (job) => job.waitUntilFinished(events, 60_000) };
}

test("bulk", async (t) => {
  let runs = 0;
  const { queue, result } = await open(t, async (job) => (runs++, job.data.n * 2), 8);
  const numbers = Array.from({ length: 500 }, (_, n) => n);
  const jobs = await queue.addBulk(numbers.map((n) => ({ name: "double", data: { n } })));
  assert.deepEqual(await Promise.all(jobs.map(result)), numbers.map((n) => n * 2));
  assert.equal(runs, 500);
  assert.deepEqual(await queue.getJobCounts("completed", "active"), { completed: 500, active: 0 });
  assert.equal((await queue.getWorkers()).length, 1);
});

test("priorities", async (t) => {
  const order = [];
  const { queue, result } = await open(t, async (job) => void order.push(job.opts.priority));
  await queue.pause();
  const jobs = await queue.addBulk([3, 1, 2].map((priority) => ({ name: "job", opts: { priority } })));
  await queue.resume();
  await Promise.all(jobs.map(result));
  assert.deepEqual(order, [1, 2, 3]);
});

test("delays", async (t) => {
  const { queue, result } = await open(t, async (job) => Date.now() - job.timestamp);
  const distant = await queue.add("distant", {}, { delay: 3_600_000 });
  assert.ok((await result(await queue.add("soon", {}, { delay: 300 }))) >= 300);
  assert.equal(await distant.getState(), "delayed");
  await distant.promote();
  await result(distant);
});

test("retries", async (t) => {
  const { queue, result } = await open(t, async (job) => {
    if (job.attemptsMade < job.data.failures) throw new Error("not yet");
    return job.attemptsMade;
  });
  const options = { attempts: 3, backoff: { type: "exponential", delay: 20 } };
  assert.equal(await result(await queue.add("recovers", { failures: 2 }, options)), 2);
  await assert.rejects(result(await queue.add("gives up", { failures: 3 }, options)), /not yet/);
  assert.equal(await queue.getFailedCount(), 1);
});

test("flows", async (t) => {
  const { result } = await open(t, async (job) =>
    Object.values(await job.getChildrenValues()).reduce((sum, n) => sum + n, job.data.n),
  );
  const flows = new FlowProducer({ connection });
  t.after(() => flows.close());
  const node = (n, ...children) => ({ name: "sum", queueName: t.name, data: { n }, children });
  const { job } = await flows.add(node(1, node(2, node(4), node(8)), node(16)));
  assert.equal(await result(job), 31);
});
