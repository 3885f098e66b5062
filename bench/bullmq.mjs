// Prints how many jobs a second pass through a BullMQ queue on the given loopback port.
import { createRequire } from "node:module";

const { Queue, Worker } = createRequire(new URL("../tests/clients/", import.meta.url))("bullmq");
const connection = { host: "127.0.0.1", port: Number(process.argv[2]) };
const JOBS = 10_000;
const BATCH = 500;

const queue = new Queue("bench", { connection, defaultJobOptions: { removeOnComplete: 100 } });
const worker = new Worker("bench", async (job) => job.data.n, { connection, concurrency: 50 });
await Promise.all([queue.waitUntilReady(), worker.waitUntilReady()]);

const start = performance.now();
let done = 0;
const finished = new Promise((resolve, reject) => {
  worker.on("completed", () => ++done === JOBS && resolve());
  worker.on("error", reject);
});
for (let added = 0; added < JOBS; added += BATCH) {
  await queue.addBulk(Array.from({ length: BATCH }, (_, n) => ({ name: "job", data: { n } })));
}
await finished;
console.log(JOBS / ((performance.now() - start) / 1000));
await Promise.all([worker.close(), queue.close()]);
