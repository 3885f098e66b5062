"""Lists, on both sides of the size at which they are spread."""

from differential.steps import Step, command


def key(draw):
    return draw.key("list")


def end(draw):
    return draw.one("LEFT", "right")


def element(draw):
    """Often one of a few, so that searches find several."""
    return draw.one("a", "b", "c") if draw.chance(0.4) else draw.member()


@command(6)
def push(draw):
    name = draw.one("LPUSH", "RPUSH", "LPUSH", "RPUSH", "LPUSHX", "RPUSHX")
    return [name, key(draw), *draw.batch(lambda: element(draw))]


@command(0.3)
def push_many(draw):
    return ["RPUSH", key(draw), *draw.many(lambda: element(draw), 1500)]


@command(3)
def pop(draw):
    return [draw.one("LPOP", "RPOP"), key(draw), *draw.maybe(draw.one(0, 1, 2, 5, 5, 300))]


@command()
def pop_from_several(draw):
    keys = draw.many(lambda: key(draw))
    return ["LMPOP", len(keys), *keys, end(draw), *draw.maybe("COUNT", draw.one(1, 3, 3, 700))]


@command(3)
def move(draw):
    keys = key(draw), key(draw)
    return draw.one(["LMOVE", *keys, end(draw), end(draw)], ["RPOPLPUSH", *keys])


@command(4)
def read(draw):
    return draw.one(
        ["LLEN", key(draw)],
        ["LINDEX", key(draw), draw.index()],
        ["LRANGE", key(draw), draw.index(), draw.index()],
        ["LRANGE", key(draw), 0, -1],
    )


@command(2)
def find(draw):
    options = [
        draw.maybe("RANK", draw.one(1, 2, 40, -1, -3, -40, 0)),
        draw.maybe("COUNT", draw.one(0, 1, 3)),
        draw.maybe("MAXLEN", draw.one(0, 2, 600)),
    ]
    draw.shuffle(options)
    return ["LPOS", key(draw), element(draw), *sum(options, [])]


@command(2)
def replace(draw):
    """Not damaged at random: on a short list, Redis wraps an index that exceeds 32 bits."""
    index = draw.one("junk", "1.5", 2**31 - 1, 10**20) if draw.chance(0.1) else draw.index()
    return Step(["LSET", key(draw), index, draw.value()], damageable=False)


@command(3)
def insert(draw):
    return ["LINSERT", key(draw), draw.one("BEFORE", "after"), element(draw), element(draw)]


@command(3)
def remove(draw):
    return ["LREM", key(draw), draw.one(0, 1, 1, -1, -1, 3, -3, 90, -90), element(draw)]


@command()
def trim(draw):
    ends = draw.one((draw.index(), draw.index()), (draw.randint(0, 3), draw.randint(-3, -1)))
    return ["LTRIM", key(draw), *ends]
