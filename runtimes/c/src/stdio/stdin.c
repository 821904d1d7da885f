/* Standard input, buffered as glibc buffers a pipe or a file. */
#include "stdio_impl.h"

#undef stdin

enum { BLOCK = 4096 };

/* Reading flushes standard output only if the program has taken full buffering from both streams. */
static size_t read_block(FILE *file, unsigned char *bytes, size_t size) {
  if (stdout->lbf != EOF && (file->lbf != EOF || !file->buf_size)) fflush(stdout);
  return __stdio_read(file, bytes, size);
}

static unsigned char buffer[UNGET + BLOCK];
hidden FILE __stdin_FILE = {
    .fd = 0, .flags = F_PERM | F_NOWR, .lock = -1, .lbf = EOF, .buf = buffer + UNGET, .buf_size = BLOCK,
    .read = read_block, .seek = __stdio_seek, .close = __stdio_close,
};
FILE *const stdin = &__stdin_FILE;
FILE *volatile __stdin_used = &__stdin_FILE;
