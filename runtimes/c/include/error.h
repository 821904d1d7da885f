/* glibc's way to report an error and, unless the status is 0, to exit. */
#ifndef _ERROR_H
#define _ERROR_H
#include <sys/cdefs.h>

__BEGIN_DECLS
void error(int __status, int __errno, const char *__format, ...);
void error_at_line(int __status, int __errno, const char *__file, unsigned __line, const char *__format, ...);
__END_DECLS

#endif
