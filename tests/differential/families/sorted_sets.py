"""Sorted sets."""

from differential.steps import Step, command, items_of, shape

# Lexical ranges are defined only where all scores are equal, so no other command names these keys.
LEX_KEYS = ["lex:0", "lex:1"]
ODD_SCORES = ["inf", "-inf", "+inf", "1e300", "-1e300", "0x10", "1e-300", "9007199254740993"]


def score(draw):
    if draw.chance(0.05):
        return draw.one(*ODD_SCORES)
    return draw.one(draw.randint(-3, 3), draw.randint(-300, 300), draw.randint(-999, 999) / 10)


def score_bound(draw):
    if draw.chance(0.03):
        return draw.one("", "(", " 1", "1 ", "1e999", "nan", "((1", "-0", "(-0")
    return draw.one("", "", "(") + str(draw.one(score(draw), score(draw), "-inf", "+inf"))


def lex_bound(draw):
    if draw.chance(0.3):
        return draw.one("-", "+", "-", "+", "[", "(", "m", "+a")
    member = draw.member()
    return draw.one(b"[", b"(") + (member if isinstance(member, bytes) else str(member).encode())


def limit(draw):
    return draw.maybe("LIMIT", draw.one(0, 1, 3, 150, -1), draw.one(0, 1, 5, 200, -1, -5))


def pairs(draw):
    return [word for pair in draw.batch(lambda: (score(draw), draw.member())) for word in pair]


def inputs(draw):
    keys = draw.many(lambda: draw.key(draw.one("zset", "zset", "zset", "set")), 4)
    return [len(keys), *keys]


@command(14)
def zadd(draw):
    flags = [flag for flag in ["NX", "XX", "GT", "LT", "CH"] if draw.chance(0.1)]
    return ["ZADD", draw.key("zset"), *flags, *pairs(draw)]


@command(5)
def increment(draw):
    key, operands = draw.key("zset"), [score(draw), draw.member()]
    flags = draw.maybe(draw.one("NX", "XX", "GT", "LT"))
    return draw.one(["ZINCRBY", key, *operands], ["ZADD", key, *flags, "INCR", *operands])


@command(3)
def zrem(draw):
    return ["ZREM", draw.key("zset"), *draw.batch(draw.member)]


@command(1)
def remove_range(draw):
    return draw.one(
        ["ZREMRANGEBYRANK", draw.key("zset"), draw.index(), draw.index()],
        ["ZREMRANGEBYSCORE", draw.key("zset"), score_bound(draw), score_bound(draw)],
    )


@command(3)
def pop(draw):
    count = draw.one(0, 1, 2, 3, 40, -1)
    keys = draw.many(lambda: draw.key("zset"))
    return draw.one(
        [draw.one("ZPOPMIN", "ZPOPMAX"), keys[0], *draw.maybe(count)],
        ["ZMPOP", len(keys), *keys, draw.one("MIN", "MAX"), *draw.maybe("COUNT", count)],
    )


@command(6)
def look_up(draw):
    key = draw.key("zset")
    return draw.one(
        ["ZCARD", key],
        ["ZSCORE", key, draw.member()],
        ["ZMSCORE", key, *draw.many(draw.member)],
        [draw.one("ZRANK", "ZREVRANK"), key, draw.member(), *draw.maybe("WITHSCORE")],
        ["ZCOUNT", key, score_bound(draw), score_bound(draw)],
    )


@command(8)
def read_range(draw):
    key, scores = draw.key("zset"), draw.maybe("WITHSCORES", chance=0.5)
    ranks, bounds = [draw.index(), draw.index()], [score_bound(draw), score_bound(draw)]
    return draw.one(
        ["ZRANGE", key, *ranks, *draw.maybe("REV"), *scores],
        ["ZREVRANGE", key, *ranks, *scores],
        ["ZRANGE", key, *bounds, "BYSCORE", *draw.maybe("REV"), *limit(draw), *scores],
        [draw.one("ZRANGEBYSCORE", "ZREVRANGEBYSCORE"), key, *bounds, *scores, *limit(draw)],
    )


@command(1)
def store_range(draw):
    by_rank = [draw.index(), draw.index()]
    by_score = [score_bound(draw), score_bound(draw), "BYSCORE", *limit(draw)]
    keys = [draw.key("zset"), draw.key("zset")]
    return ["ZRANGESTORE", *keys, *draw.one(by_rank, by_score), *draw.maybe("REV")]


@command(2)
def add_equal_scores(draw):
    words = [word for member in draw.batch(draw.member) for word in (7, member)]
    return Step(["ZADD", draw.choice(LEX_KEYS), *words], damageable=False)


@command(4)
def lex_range(draw):
    operands = [draw.choice(LEX_KEYS), lex_bound(draw), lex_bound(draw)]
    if draw.chance(0.05):
        return Step(["ZREMRANGEBYLEX", *operands], damageable=False)
    words = draw.one(
        ["ZLEXCOUNT", *operands],
        [draw.one("ZRANGEBYLEX", "ZREVRANGEBYLEX"), *operands, *limit(draw)],
        ["ZRANGE", *operands, "BYLEX", *draw.maybe("REV"), *limit(draw)],
    )
    return Step(words, damageable=False)


@command(2)
def random_members(draw):
    count = draw.maybe(draw.index(), *draw.maybe("WITHSCORES"), chance=0.8)
    return Step(["ZRANDMEMBER", draw.key("zset"), *count], shape, damageable=False)


def scanned(reply):
    """The cursor and the sorted members. Redis prints the scores of a large set in a longer way."""
    if items_of(reply) is None:
        return reply
    cursor, page = reply
    return cursor, sorted(zip(page[::2], map(float, page[1::2])))


@command(1)
def scan(draw):
    options = ["COUNT", 100_000, *draw.maybe("MATCH", draw.one("m1*", "*5", "?"))]
    return Step(["ZSCAN", draw.key("zset"), 0, *options], scanned, damageable=False)


def combine_options(draw, count, weights):
    return [
        *draw.maybe("WEIGHTS", *(draw.choice(weights) for _ in range(count))),
        *draw.maybe("AGGREGATE", draw.one("SUM", "MIN", "MAX", "COUNT")),
    ]


@command(5)
def combine(draw):
    keys, scores = inputs(draw), draw.maybe("WITHSCORES", chance=0.8)
    options = combine_options(draw, keys[0], [1, 2, 0.1, -1, -0.3, 0, "inf"])
    return draw.one(
        [draw.one("ZUNION", "ZINTER"), *keys, *options, *scores],
        [draw.one("ZUNION", "ZINTER"), *keys, *options, *scores],
        ["ZDIFF", *keys, *scores],
        ["ZINTERCARD", *keys, *draw.maybe("LIMIT", draw.one(0, 1, 5, -1))],
    )


@command(2)
def combine_and_store(draw):
    # Positive weights never make -0, which only a large set in Redis would keep.
    keys = inputs(draw)
    name = draw.one("ZUNIONSTORE", "ZUNIONSTORE", "ZINTERSTORE", "ZDIFFSTORE")
    options = [] if name == "ZDIFFSTORE" else combine_options(draw, keys[0], [1, 2, 0.7, 3])
    return Step([name, draw.key("zset"), *keys, *options], damageable=not options)
