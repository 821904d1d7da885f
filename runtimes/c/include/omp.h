/* OpenMP's queries, for a program that runs on one thread. Its pragmas are ignored. */
#ifndef _OMP_H
#define _OMP_H
#include <time.h>

typedef int omp_lock_t;

static __inline int omp_get_thread_num(void) { return 0; }
static __inline int omp_get_num_threads(void) { return 1; }
static __inline int omp_get_max_threads(void) { return 1; }
static __inline int omp_get_num_procs(void) { return 1; }
static __inline int omp_in_parallel(void) { return 0; }
static __inline int omp_get_nested(void) { return 0; }
static __inline int omp_get_dynamic(void) { return 0; }
static __inline void omp_set_num_threads(int __count) {}
static __inline void omp_set_nested(int __is_nested) {}
static __inline void omp_set_dynamic(int __is_dynamic) {}
static __inline void omp_init_lock(omp_lock_t *__lock) {}
static __inline void omp_destroy_lock(omp_lock_t *__lock) {}
static __inline void omp_set_lock(omp_lock_t *__lock) {}
static __inline void omp_unset_lock(omp_lock_t *__lock) {}
static __inline double omp_get_wtime(void) { return (double)clock() / CLOCKS_PER_SEC; }

#endif
