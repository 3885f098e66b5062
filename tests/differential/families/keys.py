"""Keys of any type, their deadlines, and databases."""

from differential.steps import TYPES, Step, command, items_of, shape, unordered


def database(draw):
    return draw.one(0, 0, 0, 1, 1, 15, 16)


def pattern(draw):
    return draw.one("*", "s*", "*:[0-2]", "?et:*", "[^s]*", "st\\ring:1", "*t*:[31]", "[", "a[-")


@command(4)
def make_key(draw):
    return ["SET", draw.key("string"), draw.value()]


@command()
def count_keys(draw):
    return [draw.one("DEL", "UNLINK", "EXISTS", "EXISTS", "TOUCH"), *draw.many(draw.key, 2)]


@command(2)
def inspect(draw):
    return [draw.one("TYPE", "PERSIST"), draw.key()]


@command(2)
def rename(draw):
    kind = draw.choice(TYPES)
    return [draw.one("RENAME", "RENAMENX"), draw.key(kind), draw.key(kind)]


@command(2)
def copy(draw):
    kind = draw.choice(TYPES)
    options = draw.maybe("DB", database(draw)) + draw.maybe("REPLACE", chance=0.6)
    return ["COPY", draw.key(kind), draw.key(kind), *options]


@command()
def move(draw):
    return ["MOVE", draw.key(), database(draw)]


@command(3)
def expire_at(draw):
    deadline = draw.deadline_ms()
    name, time = draw.one(("PEXPIREAT", deadline), ("EXPIREAT", deadline // 1000))
    flags = draw.sample(["NX", "XX", "GT", "lt"], draw.one(0, 0, 1, 1, 2))
    return [name, draw.key(), time, *flags]


@command()
def expire(draw):
    return [draw.one("EXPIRE", "PEXPIRE"), draw.key(), draw.one(10**8, 10**8, 0, -5)]


@command(2)
def time_left(draw):
    return Step([draw.one("TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME"), draw.key()], shape)


@command()
def list_keys(draw):
    return Step(["KEYS", pattern(draw)], unordered)


@command()
def scan(draw):
    def page(reply):
        return (reply[0], unordered(reply[1])) if items_of(reply) else reply

    options = draw.maybe("MATCH", pattern(draw)) + draw.maybe("TYPE", draw.one(*TYPES, "none"))
    return Step(["SCAN", 0, "COUNT", 100_000, *options], page, damageable=False)


@command()
def whole_database(draw):
    return draw.one(["DBSIZE"], Step(["RANDOMKEY"], shape))


@command(0.3)
def change_database(draw):
    return draw.one(["SELECT", database(draw)], ["SWAPDB", database(draw), database(draw)])


@command(0.03)
def flush(draw):
    return [draw.one("FLUSHDB", "FLUSHDB", "FLUSHALL"), *draw.maybe(draw.one("SYNC", "ASYNC"))]
