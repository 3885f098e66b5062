"""Bitmaps, short and in chunks with gaps, mixed with the other ways to change a string."""

from differential.steps import command


def key(draw):
    return draw.key("string")


def offset(draw):
    """Near the start, or near the edge of a chunk."""
    return max(0, 8 * draw.one(0, 0, 0, 0, 1024, 8192, 65_536, 300_000) + draw.randint(-70, 70))


def end(draw):
    return draw.one(draw.index(), draw.index(), offset(draw), offset(draw) // 8, -offset(draw))


def unit(draw):
    return draw.one([], ["BYTE"], ["bit"])


def field(draw):
    kind = draw.one("i", "u") + str(draw.one(1, 5, 8, 8, 16, 31, 33, 62, 63, draw.randint(1, 64)))
    place = [kind, draw.one(offset(draw), f"#{draw.randrange(200)}")]
    number = draw.one(1, -1) * (2 ** draw.one(0, 3, 7, 8, 31, 62, 63) - draw.one(1, 1, 2))
    overflow = draw.maybe("OVERFLOW", draw.one("WRAP", "SAT", "fail"), chance=0.5)
    return overflow + draw.one(["GET", *place], ["SET", *place, number], ["INCRBY", *place, number])


@command(5)
def single_bit(draw):
    place = key(draw), offset(draw)
    return draw.one(["SETBIT", *place, 1], ["SETBIT", *place, draw.one(0, 1)], ["GETBIT", *place])


@command(3)
def as_string(draw):
    ones = b"\xff" * draw.one(1, 9, 1024, 20_000)
    return draw.one(
        [draw.one("SET", "SET", "APPEND"), key(draw), draw.one(draw.value(), ones)],
        ["SETRANGE", key(draw), offset(draw) // 8, draw.one(draw.value(), ones)],
        [draw.one("DIGEST", "DIGEST", "DEL"), key(draw)],
    )


@command(3)
def count(draw):
    return ["BITCOUNT", key(draw), *draw.maybe(end(draw), end(draw), *unit(draw), chance=0.8)]


@command(4)
def find(draw):
    ends = draw.one([], [end(draw)], [end(draw), end(draw), *unit(draw)])
    return ["BITPOS", key(draw), draw.one(0, 1), *ends]


@command(2)
def combine(draw):
    operator = draw.one("AND", "OR", "xor", "NOT", "DIFF", "DIFF1", "ANDOR", "ONE")
    return [
        "BITOP",
        operator,
        key(draw),
        *draw.many(lambda: key(draw), 2 if operator == "NOT" else 4),
    ]


@command(5)
def fields(draw):
    name = "BITFIELD_RO" if draw.chance(0.15) else "BITFIELD"
    return [name, key(draw), *sum(draw.many(lambda: field(draw)), [])]
