/* The C API, in libscoria_c.so.1. Later versions add to it, and change nothing that is here.
 * It prints nothing and handles no signal. See docs/embedding.md. */
#ifndef SCORIA_SCORIA_H
#define SCORIA_SCORIA_H

/* NOLINTBEGIN: this is C */
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* One numbered database of an open directory. Any number of threads may share one. */
typedef struct scoria_db scoria_db;
/* What a RESP2 client would get. It outlives the database. Every function reads a null reply as the
 * error "out of memory". */
typedef struct scoria_reply scoria_reply;

/* Flags of scoria_open(). */
enum {
  /* A call that returned survives a crash of the process, but power loss may take the last second.
   * By default it survives both. */
  SCORIA_FSYNC_EVERY_SECOND = 1,
  /* A directory that holds no database is an error, and is not created. */
  SCORIA_MUST_EXIST = 2
};

/* Kinds of reply. */
enum {
  SCORIA_NULL = 0,
  SCORIA_STATUS = 1,
  SCORIA_ERROR = 2,
  SCORIA_STRING = 3,
  SCORIA_INTEGER = 4,
  SCORIA_ARRAY = 5
};

/* Opens database 0 with `memory` bytes for all caches; zero is 1 GB. On failure returns null, and
 * unless `error` is null, stores there a reply that says why, which the caller frees. */
scoria_db* scoria_open(const char* directory, size_t memory, unsigned flags, scoria_reply** error);
/* Another handle, on database `index`, from 0 to 15. Fails as scoria_open() does. */
scoria_db* scoria_select(scoria_db* db, int index, scoria_reply** error);
/* No call may be running on the handle, which may be null. The directory closes with its last. */
void scoria_close(scoria_db* db);

/* Runs a command of `count` words, and returns a reply that the caller frees. `sizes` has the
 * words' lengths; if it is null, each ends at a zero byte. Commands that need a connection, such as
 * MULTI, SELECT and SUBSCRIBE, are errors: EVAL runs several commands as one. */
scoria_reply* scoria_execute(scoria_db* db, size_t count, const char* const* words,
                             const size_t* sizes);
/* Frees its items too. */
void scoria_reply_free(scoria_reply* reply);

int scoria_reply_kind(const scoria_reply* reply);
/* Zero for another kind. */
int64_t scoria_reply_integer(const scoria_reply* reply);
/* The bytes of a status, an error or a string, and a zero after them; empty for another kind. They
 * live as long as the reply. Stores their number in `size`, unless that is null. */
const char* scoria_reply_text(const scoria_reply* reply, size_t* size);
/* The items of an array; none for another kind. Past the end there is a null pointer. */
size_t scoria_reply_count(const scoria_reply* reply);
const scoria_reply* scoria_reply_item(const scoria_reply* reply, size_t index);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND */

#endif
