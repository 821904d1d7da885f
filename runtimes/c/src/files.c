/* Linux's file calls on WASI. The host keeps the working folder, and takes AT_FDCWD and absolute paths. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include "kstat.h"
#include "files.h"
#include "host.h"

void *__libc_aligned(size_t alignment, size_t size);

enum { KIND_FOLDER = 3, KIND_FILE = 4, RIGHT_READ = 2, RIGHT_WRITE = 64, PAGE = 4096 };

struct wasi_status { uint64_t device, inode; uint8_t kind; uint64_t links, size, times[3]; };
struct wasi_entry { uint64_t next, inode; uint32_t length; uint8_t kind; };

static long checked(int error, long result) {
  static const unsigned char linux_errno[] = {
      [2] = EACCES, [8] = EBADF, [20] = EEXIST, [21] = EFAULT, [22] = EFBIG, [28] = EINVAL,
      [31] = EISDIR, [33] = EMFILE, [37] = ENAMETOOLONG, [44] = ENOENT, [51] = ENOSPC,
      [54] = ENOTDIR, [55] = ENOTEMPTY, [58] = ENOTSUP, [64] = EPIPE, [68] = ERANGE, [69] = EROFS,
      [70] = ESPIPE,
  };
  if (!error) return result;
  return error < sizeof linux_errno && linux_errno[error] ? -linux_errno[error] : -EIO;
}

#define AT(folder, path) (*path == '/' ? AT_FDCWD : folder)
#define TEXT(path) to_host(path), strlen(path)

/* A negative offset means the descriptor's own position. */
long __file_transfer(int writing, int fd, const struct iovec *pieces, int count, long offset) {
  struct { host_ptr start; uint32_t size; } narrow[16];
  uint32_t used = 0, done;
  for (int i = 0; i < count && used < 16; i++) {
    size_t size = pieces[i].iov_len < INT32_MAX ? pieces[i].iov_len : INT32_MAX;
    if (size) narrow[used].start = to_host(pieces[i].iov_base), narrow[used++].size = size;
  }
  host_ptr list = to_host(narrow), out = to_host(&done);
  int error;
  if (offset < 0) error = writing ? __wasi_fd_write(fd, list, used, out) : __wasi_fd_read(fd, list, used, out);
  else error = writing ? __wasi_fd_pwrite(fd, list, used, offset, out) : __wasi_fd_pread(fd, list, used, offset, out);
  return checked(error, done);
}

long __file_seek(int fd, long offset, int whence) {
  uint64_t position;
  int error = __wasi_fd_seek(fd, offset, whence, to_host(&position));
  return checked(error, position);
}

long __file_close(int fd) { return checked(__wasi_fd_close(fd), 0); }
long __file_truncate(int fd, long size) { return checked(__wasi_fd_filestat_set_size(fd, size), 0); }

long __file_duplicate(int fd, int to) {
  int opened, error = __fuelrun_fd_duplicate(fd, to, to_host(&opened));
  return checked(error, opened);
}

long __file_control(int fd, int command) {
  if (command == F_DUPFD || command == F_DUPFD_CLOEXEC) return __file_duplicate(fd, -1);
  struct wasi_status status;
  return checked(__wasi_fd_filestat_get(fd, to_host(&status)), command == F_GETFL ? O_RDWR : 0);
}

long __file_open(int folder, const char *path, int flags) {
  int access = flags & 3, opened;
  int how = !!(flags & O_CREAT) | !!(flags & O_DIRECTORY) << 1 | !!(flags & O_EXCL) << 2 | !!(flags & O_TRUNC) << 3;
  uint64_t rights = (access != O_WRONLY ? RIGHT_READ : 0) | (access != O_RDONLY ? RIGHT_WRITE : 0);
  int error = __wasi_path_open(AT(folder, path), 0, TEXT(path), how, rights, 0, !!(flags & O_APPEND), to_host(&opened));
  return checked(error, opened);
}

/* With no path, the status of the descriptor itself. */
long __file_status(int folder, const char *path, void *kernel_status) {
  struct wasi_status status;
  int error = path ? __wasi_path_filestat_get(AT(folder, path), 0, TEXT(path), to_host(&status))
                   : __wasi_fd_filestat_get(folder, to_host(&status));
  if (!error && kernel_status)
    *(struct kstat *)kernel_status = (struct kstat){
        .st_ino = status.inode, .st_nlink = 1, .st_size = status.size, .st_blksize = PAGE,
        .st_mode = status.kind == KIND_FILE ? S_IFREG | 0644 : status.kind == KIND_FOLDER ? S_IFDIR | 0755 : S_IFIFO | 0600,
    };
  return checked(error, 0);
}

/* The descriptor's position holds the cookie of the next entry. */
long __file_list(int fd, char *entries, size_t size) {
  char buffer[2048];
  uint32_t used;
  long filled = 0, cookie = __file_seek(fd, 0, SEEK_CUR);
  int error = __wasi_fd_readdir(fd, to_host(buffer), sizeof buffer, cookie, to_host(&used));
  if (error) return checked(error, 0);
  struct wasi_entry entry;
  for (size_t at = 0; at + sizeof entry <= used; at += sizeof entry + entry.length) {
    memcpy(&entry, buffer + at, sizeof entry);
    size_t length = (offsetof(struct dirent, d_name) + entry.length + 8) & ~7;
    if (at + sizeof entry + entry.length > used || filled + length > size) break;
    struct dirent *out = (struct dirent *)(entries + filled);
    out->d_ino = entry.inode;
    out->d_off = cookie = entry.next;
    out->d_reclen = length;
    out->d_type = entry.kind == KIND_FOLDER ? DT_DIR : DT_REG;
    *(char *)mempcpy(out->d_name, buffer + at + sizeof entry, entry.length) = 0;
    filled += length;
  }
  __file_seek(fd, cookie, SEEK_SET);
  return filled;
}

long __file_make_folder(int folder, const char *path) {
  return checked(__wasi_path_create_directory(AT(folder, path), TEXT(path)), 0);
}

long __file_remove(int folder, const char *path, int is_folder) {
  return checked(is_folder ? __wasi_path_remove_directory(AT(folder, path), TEXT(path))
                           : __wasi_path_unlink_file(AT(folder, path), TEXT(path)), 0);
}

long __file_rename(int folder, const char *path, int to_folder, const char *to) {
  return checked(__wasi_path_rename(AT(folder, path), TEXT(path), AT(to_folder, to), TEXT(to)), 0);
}

long __file_change_folder(int folder, const char *path) {
  return checked(__fuelrun_change_folder(AT(folder, path), TEXT(path)), 0);
}

long __file_current_folder(char *path, size_t size) {
  int error = __fuelrun_current_folder(to_host(path), size < INT32_MAX ? size : INT32_MAX);
  return checked(error, error ? 0 : strlen(path) + 1);
}

/* A mapping is a private copy on the heap. Its size stands in the page before it. */
long __file_map(size_t size, int flags, int fd, long offset) {
  if (!size) return -EINVAL;
  /* Fast readers map a huge range over a small input, or read just past its end. */
  struct kstat status;
  if (!(flags & MAP_ANONYMOUS)) {
    long error = __file_status(fd, 0, &status);
    if (error) return error;
    if (!S_ISREG(status.st_mode)) return -ENODEV;
  }
  size_t kept = flags & MAP_ANONYMOUS || size < status.st_size ? size : status.st_size;
  size_t room = (kept + 2 * PAGE - 1) & -PAGE;
  char *start = __libc_aligned(PAGE, PAGE + room);
  if (!start) return -ENOMEM;
  *(size_t *)start = size;
  start += PAGE;
  long filled = flags & MAP_ANONYMOUS ? 0 : __file_transfer(0, fd, &(struct iovec){start, kept}, 1, offset);
  if (filled < 0) filled = 0;
  memset(start + filled, 0, room - filled);
  return (long)start;
}

/* Only a whole mapping can be given back. */
long __file_unmap(void *start, size_t size) {
  size_t *header = (size_t *)((char *)start - PAGE);
  if (*header == size) __libc_free(header);
  return 0;
}
