"""Drives the C API with ctypes. Takes the library's path, if it is not where the system looks."""

import sys
from ctypes import CDLL, byref, c_char_p, c_int64, c_size_t, c_uint, c_void_p, string_at

Reply = None | int | bytes | list["Reply"]
NULL, STATUS, ERROR, STRING, INTEGER, ARRAY = range(6)

lib = CDLL(sys.argv[1] if len(sys.argv) > 1 else "libscoria_c.so.1")
for function in lib.scoria_open, lib.scoria_execute, lib.scoria_reply_item, lib.scoria_reply_text:
    function.restype = c_void_p
lib.scoria_reply_integer.restype = c_int64
lib.scoria_reply_count.restype = c_size_t


def walk(reply: c_void_p) -> Reply:
    kind = lib.scoria_reply_kind(reply)
    if kind == NULL:
        return None
    if kind == INTEGER:
        return int(lib.scoria_reply_integer(reply))
    if kind == ARRAY:
        indexes = range(lib.scoria_reply_count(reply))
        return [walk(c_void_p(lib.scoria_reply_item(reply, c_size_t(i)))) for i in indexes]
    size = c_size_t()
    text = string_at(lib.scoria_reply_text(reply, byref(size)), size.value)
    if kind == ERROR:
        raise RuntimeError(text.decode(errors="replace"))
    return text


def take(reply: c_void_p) -> Reply:
    try:
        return walk(reply)
    finally:
        lib.scoria_reply_free(reply)


def execute(db: c_void_p, *words: bytes) -> Reply:
    count = len(words)
    pointers, sizes = (c_char_p * count)(*words), (c_size_t * count)(*map(len, words))
    return take(c_void_p(lib.scoria_execute(db, c_size_t(count), pointers, sizes)))


error = c_void_p()
db = c_void_p(lib.scoria_open(b"python.db", c_size_t(64 << 20), c_uint(0), byref(error)))
if not db:
    take(error)
try:
    print(execute(db, b"HSET", b"user:1", b"name", b"ann", b"avatar", b"\x00\xff"))
    print(execute(db, b"HMGET", b"user:1", b"name", b"avatar", b"age"))
    execute(db, b"INCR", b"user:1")
except RuntimeError as refusal:
    print(refusal)
finally:
    lib.scoria_close(db)
