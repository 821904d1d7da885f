/* The calls that a guest can make: WASI preview 1, and fuelrun's own few. */
#pragma once
#include <stdint.h>

/* Lowering moves memory down by this much, so that a null pointer falls outside it. */
#define NULL_GUARD 65536

/* An address as the host sees it. */
typedef uint32_t host_ptr;
static inline host_ptr to_host(const void *pointer) { return (uintptr_t)pointer - NULL_GUARD; }
static inline void *from_host(host_ptr pointer) { return (void *)((uintptr_t)pointer + NULL_GUARD); }

#define WASI(name) __attribute__((import_module("wasi_snapshot_preview1"), import_name(#name))) __wasi_##name
int WASI(args_get)(host_ptr list, host_ptr text);
int WASI(args_sizes_get)(host_ptr count, host_ptr size);
int WASI(environ_get)(host_ptr list, host_ptr text);
int WASI(environ_sizes_get)(host_ptr count, host_ptr size);
int WASI(clock_time_get)(int clock, uint64_t precision, host_ptr nanoseconds);
int WASI(fd_close)(int fd);
int WASI(fd_filestat_get)(int fd, host_ptr status);
int WASI(fd_filestat_set_size)(int fd, uint64_t size);
int WASI(fd_pread)(int fd, host_ptr pieces, int count, uint64_t offset, host_ptr done);
int WASI(fd_pwrite)(int fd, host_ptr pieces, int count, uint64_t offset, host_ptr done);
int WASI(fd_read)(int fd, host_ptr pieces, int count, host_ptr done);
int WASI(fd_readdir)(int fd, host_ptr buffer, uint32_t size, uint64_t cookie, host_ptr used);
int WASI(fd_seek)(int fd, int64_t offset, int whence, host_ptr position);
int WASI(fd_write)(int fd, host_ptr pieces, int count, host_ptr done);
int WASI(path_create_directory)(int fd, host_ptr path, uint32_t length);
int WASI(path_filestat_get)(int fd, int flags, host_ptr path, uint32_t length, host_ptr status);
int WASI(path_open)(int fd, int lookup, host_ptr path, uint32_t length, int how, uint64_t rights,
                    uint64_t inherited, int flags, host_ptr opened);
int WASI(path_remove_directory)(int fd, host_ptr path, uint32_t length);
int WASI(path_rename)(int fd, host_ptr path, uint32_t length, int to_fd, host_ptr to, uint32_t to_length);
int WASI(path_unlink_file)(int fd, host_ptr path, uint32_t length);
int WASI(poll_oneoff)(host_ptr subscriptions, host_ptr events, uint32_t count, host_ptr ready);
__attribute__((noreturn)) void WASI(proc_exit)(int status);
int WASI(random_get)(host_ptr buffer, uint32_t size);

enum failure { FAILURE_ABORT, FAILURE_ASSERTION, FAILURE_MEMORY, FAILURE_EXCEPTION, FAILURE_DEADLOCK, FAILURE_PANIC, FAILURE_TIMER };

#define FUELRUN(name) __attribute__((import_module("fuelrun"), import_name(#name))) __fuelrun_##name
/* Ends the run, naming the cause. */
__attribute__((noreturn)) void FUELRUN(fail)(enum failure cause);
/* Notes where an exception starts, since the stack is gone by the time it proves uncaught. */
void FUELRUN(note_throw)(void);
/* Opens `to`, or the lowest free descriptor if that is negative, on the file of `fd`. */
int FUELRUN(fd_duplicate)(int fd, int to, host_ptr opened);
/* Makes `path`, taken from the folder `fd`, the one that AT_FDCWD stands for. */
int FUELRUN(change_folder)(int fd, host_ptr path, uint32_t length);
/* Writes that folder's absolute path, with a NUL. */
int FUELRUN(current_folder)(host_ptr path, uint32_t size);
/* Accounts for a new deepest stack pointer, and returns the depth of the next report. */
int64_t FUELRUN(stack_grew)(int64_t pointer);
/* Words the cause of a failure that is about to end the run. */
void FUELRUN(explain)(host_ptr text, uint32_t length);
/* Marks the start, or the end, of the part of a run that is to be measured. */
void FUELRUN(region)(int inside);
/* Offers a random draw from 0 to `most`. While a failure is shrunk, the host answers with another. */
uint64_t FUELRUN(draw)(uint64_t most, uint64_t drawn);
