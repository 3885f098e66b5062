// The program's settings for jemalloc. The row cache is read at random, so huge pages spare most of
// its address translations; few arenas keep their unused parts small; and freed memory goes back to
// the system soon, also when the server is idle.
extern "C" {
const char* malloc_conf = "thp:always,narenas:4,background_thread:true,dirty_decay_ms:2000";
}
