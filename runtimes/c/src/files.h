/* Linux's file system calls, each returning a result or a negated errno. */
#pragma once
#include <stddef.h>
#include <sys/uio.h>

long __file_transfer(int writing, int fd, const struct iovec *pieces, int count, long offset);
long __file_seek(int fd, long offset, int whence);
long __file_close(int fd);
long __file_duplicate(int fd, int to);
long __file_control(int fd, int command);
long __file_truncate(int fd, long size);
long __file_open(int folder, const char *path, int flags);
long __file_status(int folder, const char *path, void *kernel_status);
long __file_list(int fd, char *entries, size_t size);
long __file_make_folder(int folder, const char *path);
long __file_remove(int folder, const char *path, int is_folder);
long __file_rename(int folder, const char *path, int to_folder, const char *to);
long __file_change_folder(int folder, const char *path);
long __file_current_folder(char *path, size_t size);
long __file_map(size_t size, int flags, int fd, long offset);
long __file_unmap(void *start, size_t size);
