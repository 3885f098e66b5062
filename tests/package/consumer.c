#include <scoria/scoria.h>
#include <stdio.h>

int main(void) {
  scoria_db* db = scoria_open("c.db", 0, 0, NULL);
  const char* words[] = {"INCRBY", "answer", "42"};
  scoria_reply* reply = scoria_execute(db, 3, words, NULL);
  printf("%d%s\n", (int)scoria_reply_integer(reply), scoria_reply_text(reply, NULL));
  scoria_reply_free(reply);
  scoria_close(db);
  return 0;
}
