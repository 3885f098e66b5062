"""HyperLogLogs, sparse and dense, whose very bytes have to agree."""

from differential.steps import Step, command

STALE_SPARSE_HEADER = b"HYLL\x01" + bytes(10) + b"\x80"


def key(draw):
    return draw.key() if draw.chance(0.03) else f"sketch:{draw.randrange(5)}"


@command(8)
def add(draw):
    most = draw.one(1, 4, 4, 4, 30, 30, 500)
    return ["PFADD", key(draw), *draw.many(lambda: draw.randrange(10**5), most)]


@command()
def add_seen_or_nothing(draw):
    return ["PFADD", key(draw), *draw.maybe(draw.member(), chance=0.8)]


@command(4)
def count(draw):
    return ["PFCOUNT", *draw.many(lambda: key(draw), draw.one(1, 3))]


@command()
def merge(draw):
    return ["PFMERGE", *draw.many(lambda: key(draw))]


@command(5)
def as_string(draw):
    return draw.one(
        ["GET", key(draw)],
        ["GET", key(draw)],
        ["GETRANGE", key(draw), draw.index(), draw.index()],
        # The cached count and the unused bytes, which leaves the registers valid. A longer value
        # would not, and writes to a corrupt sketch differ; see `damaged`.
        Step(["SETRANGE", key(draw), draw.randint(5, 14), draw.randbytes(1)], damageable=False),
    )


@command()
def start_again(draw):
    # A dense one of low registers, and a sparse one whose runs are not joined.
    dense = b"HYLL" + bytes(11) + b"\x80" + bytes(byte & 0x04 for byte in draw.randbytes(12288))
    sparse = STALE_SPARSE_HEADER + (b"\x80" * 30 + b"\x01") * 32 + b"\x7b\xff"
    return draw.one(
        ["DEL", key(draw)], ["DEL", key(draw)], ["SET", key(draw), draw.one(dense, sparse)]
    )


@command()
def damaged(draw):
    """Only read, since Redis keeps half of a write that fails."""
    blob = draw.one(STALE_SPARSE_HEADER, b"HYLL\x02", b"HYLL\x00") + draw.randbytes(
        draw.randrange(20)
    )
    return draw.one(["SET", "damaged", blob], ["PFCOUNT", "damaged", *draw.maybe(key(draw))])
