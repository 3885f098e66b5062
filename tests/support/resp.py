"""A small RESP2 and RESP3 client that keeps each reply's kind, so that replies compare exactly."""

import socket
from dataclasses import dataclass


@dataclass(frozen=True)
class Error:
    text: str


@dataclass(frozen=True)
class Status:
    text: str


@dataclass(frozen=True)
class Scalar:
    """A RESP3 double, boolean, big number or verbatim string, or RESP2's null array."""

    marker: str
    text: bytes


NULL_ARRAY = Scalar("*", b"-1")


@dataclass
class Aggregate:
    """A RESP3 set (~), push (>) or map (%), whose items are then each key and its value."""

    marker: str
    items: list


def to_bytes(word):
    return word if isinstance(word, bytes) else str(word).encode()


def encode(words):
    parts = [to_bytes(word) for word in words]
    return b"*%d\r\n" % len(parts) + b"".join(b"$%d\r\n%s\r\n" % (len(p), p) for p in parts)


class Client:
    """`client("SET", "k", 1)` gives bytes, an int, None, a list or one of the classes above."""

    def __init__(self, port=None, *, protocol=2, timeout=60, connected=None):
        self.socket = connected or socket.create_connection(("127.0.0.1", port), timeout)
        if not connected:
            self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._input = self.socket.makefile("rb")
        if protocol == 3:
            self("HELLO", 3)

    def __call__(self, *words):
        self.send(*words)
        return self.read()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def send(self, *words):
        self.socket.sendall(encode(words))

    def pipeline(self, commands):
        frames = [encode(words) for words in commands]
        self.socket.sendall(b"".join(frames))
        return [self.read() for _ in frames]

    def close(self):
        self._input.close()
        self.socket.close()

    def read(self):
        line = self._input.readline()
        if not line.endswith(b"\r\n"):
            raise ConnectionError("the server closed the connection")
        marker, rest = chr(line[0]), line[1:-2]
        if marker == "$":
            return None if rest == b"-1" else self._bulk(int(rest))
        if marker == ":":
            return int(rest)
        if marker == "*":
            return NULL_ARRAY if rest == b"-1" else [self.read() for _ in range(int(rest))]
        if marker in "+-":
            return (Status if marker == "+" else Error)(rest.decode("latin-1"))
        if marker == "_":
            return None
        if marker in ",#(":
            return Scalar(marker, rest)
        if marker == "=":
            return Scalar(marker, self._bulk(int(rest)))
        if marker in "~>%":
            count = int(rest) * (2 if marker == "%" else 1)
            return Aggregate(marker, [self.read() for _ in range(count)])
        raise ConnectionError(f"not RESP: {line[:60]!r}")

    def _bulk(self, size):
        data = self._input.read(size + 2)
        if len(data) < size + 2:
            raise ConnectionError("the server closed the connection")
        return data[:-2]


OK = Status("OK")
