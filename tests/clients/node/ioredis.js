import assert from "node:assert/strict";
import { once } from "node:events";
import { after, test } from "node:test";
import Redis from "ioredis";

const redis = new Redis(process.env.REDIS_URL, { connectionName: "main" });
const other = redis.duplicate({ connectionName: "other" });
after(() => Promise.all([redis.quit(), other.quit()]));

test("pipelines and transactions", async () => {
  const replies = await redis.multi().hset("user", { name: "ann" }).incr("user").hgetall("user").exec();
  assert.deepEqual(replies[0], [null, 1]);
  assert.match(replies[1][0].message, /^WRONGTYPE/);
  assert.deepEqual(replies[2], [null, { name: "ann" }]);

  await redis.watch("stock");
  await other.set("stock", 1);
  assert.equal(await redis.multi().set("stock", 2).exec(), null);
  assert.match(await redis.client("LIST"), /name=other/);
});

test("binary values and scan streams", async () => {
  const bytes = Buffer.from([0, 255, 13, 10]);
  await redis.pipeline(Array.from({ length: 500 }, (_, n) => ["set", `bin:${n}`, bytes])).exec();
  assert.deepEqual(await redis.getBuffer("bin:7"), bytes);
  const pages = await redis.scanStream({ match: "bin:*" }).toArray();
  assert.equal(new Set(pages.flat()).size, 500);
});

test("a custom command is sent again after SCRIPT FLUSH", async () => {
  const lua = "return redis.call('incrby', KEYS[1], cjson.decode(ARGV[1]).by)";
  redis.defineCommand("add", { numberOfKeys: 1, lua });
  assert.equal(await redis.add("sum", '{"by": 2}'), 2);
  await other.script("FLUSH");
  assert.equal(await redis.add("sum", '{"by": 3}'), 5);
});

test("a script wakes a blocked pop", async () => {
  const popped = other.blpop("work", 30);
  await redis.eval("redis.call('rpush', 'work', 'job')", 0);
  assert.deepEqual(await popped, ["work", "job"]);
});

test("a script publishes once, even if it runs long", async () => {
  const heard = [];
  other.on("pmessage", (_pattern, _channel, text) => heard.push(text));
  await other.psubscribe("news.*");
  await redis.eval("redis.call('publish', 'news.a', 'first') for i = 1, 3e6 do end", 0);
  await redis.publish("news.b", "last");
  while (!heard.includes("last")) await once(other, "pmessage");
  assert.deepEqual(heard, ["first", "last"]);
});
