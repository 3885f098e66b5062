"""Strings: whole values, parts of them, counters and common subsequences."""

from differential.steps import Step, command, shape

# The digest of "m1", one of no value in use, and a malformed one.
DIGESTS = ["f4edaab5e5c1529d", "0123456789ABCDEF", "short"]


def key(draw):
    return draw.key("string")


def value(draw):
    return "m1" if draw.chance(0.2) else draw.value()


def integer(draw):
    return draw.one(draw.randint(-20, 20), draw.randint(-20, 20), 2**63 - 5, 5 - 2**63)


def decimal(draw):
    return draw.one(draw.randint(-99, 99) / 10, draw.randint(-9, 9), "1e18", "-2.5e-3", "inf")


def value_test(draw):
    return draw.one(
        [draw.one("IFEQ", "IFNE"), value(draw)], [draw.one("IFDEQ", "IFDNE"), draw.choice(DIGESTS)]
    )


def some_of(draw, *options):
    """Any of the options in any order, so that some repeat or contradict others."""
    return sum(draw.choices(options, k=draw.one(0, 1, 1, 2, 2, 3)), [])


def pairs(draw):
    return sum(draw.many(lambda: [key(draw), value(draw)]), [])


@command(6)
def set_with_options(draw):
    flags = ["NX"], ["XX"], ["GET"], ["KEEPTTL"], draw.expiry(), draw.expiry(), value_test(draw)
    options = some_of(draw, *flags, value_test(draw))
    # With GET and a malformed digest, Redis sends two replies.
    risky = "GET" in options and ("IFDEQ" in options or "IFDNE" in options)
    options = [DIGESTS[0] if risky and word == "short" else word for word in options]
    return Step(["SET", key(draw), value(draw), *options], damageable=not risky)


@command(2)
def set_in_older_ways(draw):
    return draw.one(
        [draw.one("SETNX", "GETSET"), key(draw), value(draw)],
        [draw.one("SETEX", "PSETEX"), key(draw), 10**8, value(draw)],
        [draw.one("MSET", "MSETNX"), *pairs(draw)],
    )


@command(2)
def set_several(draw):
    words = pairs(draw)
    options = some_of(draw, ["NX"], ["XX"], ["KEEPTTL"], ["GET"], draw.expiry(), draw.expiry())
    return ["MSETEX", len(words) // 2, *words, *options]


@command(4)
def get(draw):
    return draw.one(
        [draw.one("GET", "GET", "STRLEN", "DIGEST", "GETDEL"), key(draw)],
        ["MGET", *draw.many(lambda: key(draw))],
        ["GETEX", key(draw), *some_of(draw, ["PERSIST"], draw.expiry(), draw.expiry())],
    )


@command(2)
def time_left(draw):
    return Step(["PTTL", key(draw)], shape)


@command(2)
def delete_if(draw):
    return ["DELEX", key(draw), *draw.maybe(*value_test(draw), chance=0.9)]


@command(4)
def parts(draw):
    far = draw.one(0, 0, 1000, 65_500)
    return draw.one(
        ["APPEND", key(draw), value(draw)],
        ["SETRANGE", key(draw), far + abs(draw.index()), value(draw)],
        [draw.one("GETRANGE", "SUBSTR"), key(draw), far + draw.index(), far + draw.index()],
    )


@command(3)
def make_number(draw):
    return ["SET", key(draw), integer(draw), "KEEPTTL"]


@command(3)
def increment(draw):
    return draw.one(
        [draw.one("INCR", "DECR"), key(draw)],
        [draw.one("INCRBY", "DECRBY"), key(draw), integer(draw)],
        ["INCRBYFLOAT", key(draw), decimal(draw)],
    )


@command(6)
def increment_within_bounds(draw):
    name, number = draw.one(("BYINT", integer), ("BYINT", integer), ("BYFLOAT", decimal))
    options = [
        draw.maybe(name, number(draw), chance=0.9),
        draw.maybe("LBOUND", number(draw)),
        draw.maybe("UBOUND", number(draw)),
        draw.maybe("SATURATE", chance=0.5),
        draw.maybe(*draw.expiry(), *draw.maybe("ENX")),
        draw.maybe(draw.one("PERSIST", "PERSIST", "ENX", "SATURATE"), chance=0.15),
    ]
    draw.shuffle(options)
    return ["INCREX", key(draw), *sum(options, [])]


@command()
def make_text(draw):
    return [
        "SET",
        f"text:{draw.randrange(3)}",
        "".join(draw.many(lambda: draw.choice("acgt"), 300)),
    ]


@command(2)
def common_subsequence(draw):
    keys = [f"text:{draw.randrange(3)}", draw.one(key(draw), f"text:{draw.randrange(3)}")]
    draw.shuffle(keys)
    options = ["LEN"], ["IDX"], ["IDX", "WITHMATCHLEN"], ["MINMATCHLEN", draw.randint(-1, 4)]
    return ["LCS", *keys, *some_of(draw, *options)]
