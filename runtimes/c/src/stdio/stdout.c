/* Standard output, buffered as glibc buffers a pipe. When bytes leave decides whether an interactive
 * program that forgets to flush gets its answer, and how printf's output mixes with cout's. */
#include <string.h>
#include "stdio_impl.h"

#undef stdout

enum { BLOCK = 4096 };

/* What does not fit fills the buffer, whole blocks are written, and the rest waits. */
static size_t write_blocks(FILE *file, const unsigned char *bytes, size_t size) {
  size_t room = file->wend - file->wpos;
  if (file->lbf != EOF || !file->buf_size || size <= room) return __stdio_write(file, bytes, size);
  size_t waiting = (size - room) % file->buf_size, written = __stdio_write(file, bytes, size - waiting);
  if (!file->wpos) return written;
  memcpy(file->wpos, bytes + written, waiting);
  file->wpos += waiting;
  return size;
}

static unsigned char buffer[UNGET + BLOCK];
hidden FILE __stdout_FILE = {
    .fd = 1, .flags = F_PERM | F_NORD, .lock = -1, .lbf = EOF, .buf = buffer + UNGET, .buf_size = BLOCK,
    .write = write_blocks, .seek = __stdio_seek, .close = __stdio_close,
};
FILE *const stdout = &__stdout_FILE;
FILE *volatile __stdout_used = &__stdout_FILE;
