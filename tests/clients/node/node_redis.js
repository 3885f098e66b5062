import assert from "node:assert/strict";
import { after, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { createClient, WatchError } from "redis";

const clients = [];
async function connect(options = {}) {
  clients.push(await createClient({ url: process.env.REDIS_URL, ...options }).connect());
  return clients.at(-1);
}
const redis = await connect();
after(() => clients.forEach((client) => client.destroy()));

test("typed replies", async () => {
  await redis.hSet("user", { name: "ann", visits: 1 });
  assert.deepEqual({ ...(await redis.hGetAll("user")) }, { name: "ann", visits: "1" });
  const member = { value: "ann", score: 2.5 };
  await redis.zAdd("board", member);
  assert.deepEqual(await redis.zRangeWithScores("board", 0, -1), [member]);
  const id = await redis.xAdd("log", "*", { event: "login" });
  const [stream] = await redis.xRead({ key: "log", id: "0" });
  assert.deepEqual([stream.name, stream.messages[0].id], ["log", id]);
});

test("WATCH", async () => {
  await redis.watch("stock");
  await (await connect()).set("stock", "1");
  await assert.rejects(redis.multi().set("stock", "2").exec(), WatchError);
  assert.deepEqual(await redis.multi().incr("stock").get("stock").exec(), [2, "2"]);
});

test("functions", async () => {
  await redis.functionLoad(`#!lua name=shop
    redis.register_function('sell', function(keys, args)
      return redis.call('hincrby', keys[1], args[1], -1)
    end)`);
  assert.equal(await redis.fCall("sell", { keys: ["shelf"], arguments: ["pear"] }), -1);
});

test("a subscriber can go on sending commands", async () => {
  let hear;
  const heard = new Promise((resolve) => (hear = resolve));
  const subscriber = await connect();
  await subscriber.subscribe("news", hear);
  assert.equal(await subscriber.publish("news", "hello"), 1);
  assert.equal(await heard, "hello");
});

test("a client-side cache is invalidated", async () => {
  const caching = await connect({ RESP: 3, clientSideCache: { ttl: 0, maxEntries: 10 } });
  await redis.set("price", "1");
  assert.deepEqual([await caching.get("price"), await caching.get("price")], ["1", "1"]);
  assert.equal(caching.clientSideCache.stats().hitCount, 1);
  await redis.set("price", "2");
  while ((await caching.get("price")) !== "2") await sleep(10);
});
