from rq import get_current_job


def add(a, b):
    return a + b


def fail_twice():
    attempts = get_current_job().connection.incr("attempts")
    if attempts <= 2:
        raise RuntimeError("not yet")
    return attempts
