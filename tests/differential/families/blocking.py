"""The blocking commands, when they find something at once and when they time out."""

from differential.steps import Step, command

# Each is refused, or is over within a few milliseconds.
SECONDS = ["0.001"] * 6 + ["0.0001", "1e-3", "-1", "-0.5", "junk", "", "nan", "1e30"]
MILLISECONDS = [1] * 8 + [-1, "0.5", "junk", 2**63 - 1]


def waiting(*words):
    """Damage could turn the time-out into 0, which is for ever."""
    return Step(list(words), damageable=False)


def keys(draw, kind):
    return draw.many(lambda: draw.key(kind))


def end(draw):
    return draw.one("LEFT", "right", "LEFT", "right", "up")


@command(3)
def supply(draw):
    return draw.one(
        ["RPUSH", draw.key("list"), *draw.batch(draw.member)],
        ["ZADD", draw.key("zset"), draw.randint(-9, 9) / 2, draw.member()],
    )


@command(2)
def pop(draw):
    name, kind = draw.one(
        ("BLPOP", "list"), ("BRPOP", "list"), ("BZPOPMIN", "zset"), ("BZPOPMAX", "zset")
    )
    return waiting(name, *keys(draw, kind), draw.choice(SECONDS))


@command(2)
def pop_several(draw):
    name, kind, side = draw.one(
        ("BLMPOP", "list", end(draw)), ("BZMPOP", "zset", draw.one("MIN", "max"))
    )
    names = keys(draw, kind)
    count = draw.maybe("COUNT", draw.one(0, 1, 3, 700, 2**63 - 1))
    return waiting(name, draw.choice(SECONDS), len(names), *names, side, *count)


@command()
def move(draw):
    pair = draw.key("list"), draw.key("list")
    words = draw.one(["BLMOVE", *pair, end(draw), end(draw)], ["BRPOPLPUSH", *pair])
    return waiting(*words, draw.choice(SECONDS))


@command()
def read_stream(draw):
    """The streams have a key of their own, so that nothing here depends on the clock."""
    key, block = "stream:awaited", ["BLOCK", draw.choice(MILLISECONDS)]
    return draw.one(
        ["XADD", key, "MAXLEN", 5, "7-*", "field", draw.member()],
        ["XGROUP", "CREATE", key, "readers", 0, "MKSTREAM"],
        waiting("XREAD", *block, "STREAMS", key, draw.one("$", "+", 0, "7-9")),
        waiting("XREADGROUP", "GROUP", "readers", "ann", *block, "NOACK", "STREAMS", key, ">"),
    )
