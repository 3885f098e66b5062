"""Reads all that a server holds, in a form that is equal for equal data."""

from support.resp import Error

# Deadlines that were given from now differ by the time between the two servers' commands.
EXACT_FROM_MS = 3_000_000_000_000


def deadline(millis):
    return millis if millis < 0 or millis >= EXACT_FROM_MS else "soon"


def pairs(flat):
    return list(zip(flat[::2], flat[1::2]))


def read_hash(client, key):
    fields = sorted(pairs(client("HGETALL", key)))
    deadlines = client("HPEXPIRETIME", key, "FIELDS", len(fields), *(name for name, _ in fields))
    return fields, deadlines if isinstance(deadlines, Error) else list(map(deadline, deadlines))


def read_stream(client, key):
    groups = client("XINFO", "GROUPS", key)
    pending = [client("XPENDING", key, group[1], "-", "+", 10**6) for group in groups]
    owners = [[(id, owner, count) for id, owner, _idle, count in rows] for rows in pending]
    return client("XRANGE", key, "-", "+"), groups, owners


READERS = {
    "string": lambda client, key: client("GET", key),
    "list": lambda client, key: client("LRANGE", key, 0, -1),
    "set": lambda client, key: sorted(client("SMEMBERS", key)),
    "zset": lambda client, key: client("ZRANGE", key, 0, -1, "WITHSCORES"),
    "hash": read_hash,
    "stream": read_stream,
}


def contents(client):
    """Maps (database, key) to (type, deadline, value). `client` speaks RESP2."""
    found = {}
    for db in range(16):
        client("SELECT", db)
        for key in client("KEYS", "*"):
            kind = client("TYPE", key).text
            found[db, key] = kind, deadline(client("PEXPIRETIME", key)), READERS[kind](client, key)
    return found
