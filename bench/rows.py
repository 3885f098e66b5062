"""What is measured.

{key} is a random 12-digit number below `keys`, {number} is the same without leading zeros, and
{value} is random text.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    name: str
    # Run by redis-benchmark where it can be, and otherwise by bench/load.cc. ";" joins commands.
    operation: str
    keys: int = 100_000
    # Operations that are run first, each with how many values of {key} it is run for.
    setup: tuple[tuple[str, int], ...] = ()
    value_bytes: int = 64
    writes: bool = False
    # For an operation that uses its data up.
    most_operations: int = 10**9
    subscribers: int = 0


def each(operation: str, count: int = 100_000) -> tuple[tuple[str, int], ...]:
    return ((operation, count),)


STRINGS = each("SET s:{key} {value}")
TEN_FIELDS = " ".join(f"field{n} value{n}" for n in range(10))
HASHES = each(f"HSET h:{{key}} {TEN_FIELDS}", 10_000)
BIG_HASH = each("HSET hash f:{key} {value}")
BIG_SET = each("SADD set m:{key}")
BIG_ZSET = each("ZADD zset {key} m:{key}")
LIST = each("RPUSH list {value}", 1000)
# A grid, about a kilometre apart.
PLACES = tuple(
    ("GEOADD places" + "".join(f" 13.{x:02} 52.{y:02} p{x}-{y}" for x in range(50)), 1)
    for y in range(50)
)
SCRIPT = "return redis.call('INCR',KEYS[1])"

# Every family, on small and large keys.
FAMILIES = [
    Row("SET", "SET s:{key} {value}", writes=True),
    Row("SET, 5 million keys", "SET wide:{key} {value}", keys=5_000_000, writes=True),
    Row("SET 4 KB", "SET page:{key} {value}", keys=20_000, value_bytes=4096, writes=True),
    Row("SET with expiry", "SET e:{key} {value} EX 1000", writes=True),
    Row("GET", "GET s:{key}", setup=STRINGS),
    Row("MGET of 10", "MGET" + " s:{key}" * 10, setup=STRINGS),
    Row("MSET of 10", "MSET" + " s:{key} {value}" * 10, writes=True),
    Row("INCR", "INCR n:{key}", writes=True),
    Row("APPEND", "APPEND log:{key} {value}", keys=1000, writes=True),
    Row("EXPIRE", "EXPIRE s:{key} 5000", setup=STRINGS, writes=True),
    Row("LPUSH", "LPUSH queue {value}", writes=True),
    Row("RPUSH and LPOP", "RPUSH q:{key} {value}; LPOP q:{key}", keys=100, writes=True),
    Row("LRANGE of 10", "LRANGE list 100 109", setup=LIST),
    Row("LRANGE of 100", "LRANGE list 0 99", setup=LIST),
    Row("HSET, small hashes", "HSET h:{key} field3 {value}", 10_000, HASHES, writes=True),
    Row("HSET, large hash", "HSET hash f:{key} {value}", writes=True),
    Row("HGET, large hash", "HGET hash f:{key}", setup=BIG_HASH),
    Row("HGETALL of 10", "HGETALL h:{key}", 10_000, HASHES),
    Row("SADD, large set", "SADD growing m:{key}", keys=10**8, writes=True),
    Row("SISMEMBER", "SISMEMBER set m:{key}", setup=BIG_SET),
    Row("ZADD, large set", "ZADD board {key} m:{key}", writes=True),
    Row("ZINCRBY, small sets", "ZINCRBY z:{key} 1 m", 10_000, writes=True),
    Row("ZSCORE", "ZSCORE zset m:{key}", setup=BIG_ZSET),
    Row("ZRANGE top 10", "ZRANGE zset 0 9 REV WITHSCORES", setup=BIG_ZSET),
    Row("HEXPIRE", "HEXPIRE hash 5000 FIELDS 1 f:{key}", setup=BIG_HASH, writes=True),
    Row("SETBIT", "SETBIT bits {number} 1", keys=10**8, writes=True),
    Row("PFADD", "PFADD visitors v:{key}", keys=10**8, writes=True),
    Row("GEOADD", "GEOADD cars 13.{key} 52.{key} car:{key}", writes=True),
    Row("XADD, capped", "XADD events MAXLEN 10000 * f {value}", writes=True),
    Row("XRANGE of 10", "XRANGE feed - + COUNT 10", setup=each("XADD feed * f {value}", 1000)),
    Row("MULTI of 2", "MULTI; INCR n:{key}; HSET m:{key} f {value}; EXEC", writes=True),
    Row("EVALSHA", "EVALSHA {script} 1 n:{key}", writes=True),
]

UNPIPELINED = [row for row in FAMILIES if row.name in ("SET", "GET", "LPUSH", "HSET, small hashes")]

MILLION = 1_000_000
HUGE_SET = each("SADD set m:{key}", MILLION)
HUGE_ZSET = each("ZADD zset {key} m:{key}", MILLION)
ON_A_MILLION = [
    Row("ZRANK", "ZRANK zset m:{key}", MILLION, HUGE_ZSET),
    Row("ZRANGE, the middle", "ZRANGE zset 500000 500009", setup=HUGE_ZSET),
    Row("ZCOUNT", "ZCOUNT zset 1000 {key}", MILLION, HUGE_ZSET),
    Row("ZRANDMEMBER", "ZRANDMEMBER zset", setup=HUGE_ZSET),
    Row("SRANDMEMBER", "SRANDMEMBER set", setup=HUGE_SET),
    Row("HRANDFIELD", "HRANDFIELD hash", setup=each("HSET hash f:{key} v", MILLION)),
    Row("SPOP", "SPOP set", setup=HUGE_SET, most_operations=30_000),
    Row("ZPOPMAX", "ZPOPMAX zset", setup=HUGE_ZSET, most_operations=30_000),
]

TWO_SETS = each("SADD a m:{key}", 20_000) + each("SADD b m:{key}", 30_000)
TWO_ZSETS = each("ZADD za {key} m:{key}", 20_000) + each("ZADD zb {key} m:{key}", 30_000)
GROUP = (("XGROUP CREATE jobs g $ MKSTREAM", 1),)
CORNERS = [
    Row(
        "LINSERT and LREM",
        "LINSERT long BEFORE e:{key} x; LREM long 1 x",
        keys=10_000,
        setup=each("RPUSH long e:{key}", 10_000),
    ),
    Row("HGETALL of 100,000", "HGETALL hash", setup=BIG_HASH),
    Row("SINTERSTORE", "SINTERSTORE both a b", setup=TWO_SETS),
    Row("SUNION", "SUNION a b", setup=TWO_SETS),
    Row("ZUNIONSTORE", "ZUNIONSTORE zboth 2 za zb", setup=TWO_ZSETS),
    Row(
        "SORT of 1,000", "SORT numbers DESC LIMIT 0 10", setup=each("RPUSH numbers {number}", 1000)
    ),
    Row("GEOSEARCH", "GEOSEARCH places FROMLONLAT 13.2 52.2 BYRADIUS 5 km ASC", setup=PLACES),
    Row("BITCOUNT", "BITCOUNT x", setup=each("SETBIT x {number} 1", MILLION)),
    Row(
        "BITOP",
        "BITOP AND z x y",
        setup=each("SETBIT x {number} 1", MILLION) + each("SETBIT y {number} 1"),
    ),
    Row("PFCOUNT", "PFCOUNT seen", setup=each("PFADD seen v:{key}")),
    Row(
        "XADD and XREADGROUP",
        "XADD jobs MAXLEN 10000 * f {value}; XREADGROUP GROUP g c COUNT 1 STREAMS jobs >",
        setup=GROUP,
    ),
    Row("SET 100 KB", "SET blob:{key} {value}", keys=2000, value_bytes=100_000),
    Row("GET 100 KB", "GET big:{key}", 1000, each("SET big:{key} {value}", 1000), 100_000),
    Row("SCAN of 100", "SCAN 0 MATCH s:* COUNT 100", setup=STRINGS),
    Row("PUBLISH to 20", "PUBLISH channel {value}", subscribers=20),
]
