/* The modules built into the interpreter, in place of the table that CPython's makefile writes. */
#include <Python.h>

#define MODULES(X) \
  X(_abc) X(_ast) X(_asyncio) X(_bisect) X(_blake2) X(_codecs) X(_collections) X(_contextvars) X(_csv) \
  X(_datetime) X(_decimal) X(_elementtree) X(_functools) X(_heapq) X(_host) X(_imp) X(_io) X(_json) X(_locale) \
  X(_lsprof) X(_md5) X(_opcode) X(_operator) X(_pickle) X(_posixsubprocess) X(_queue) X(_random) X(_sha1) X(_sha2) \
  X(_sha3) X(_signal) X(_socket) X(_sre) X(_stat) X(_statistics) X(_struct) X(_string) X(_suggestions) \
  X(_symtable) X(_sysconfig) X(_thread) X(_tokenize) X(_tracemalloc) X(_typing) X(_weakref) X(array) \
  X(atexit) X(binascii) X(cmath) X(errno) X(faulthandler) X(fcntl) X(gc) X(itertools) X(math) X(mmap) X(posix) \
  X(pyexpat) X(resource) X(select) X(time) X(unicodedata) X(zlib)

#define DECLARE(name) PyObject *PyInit_##name(void);
#define ENTRY(name) {#name, PyInit_##name},

MODULES(DECLARE)
PyObject *PyMarshal_Init(void), *_PyWarnings_Init(void);

struct _inittab _PyImport_Inittab[] = {
    MODULES(ENTRY)
    {"marshal", PyMarshal_Init}, {"_warnings", _PyWarnings_Init}, {"builtins", NULL}, {"sys", NULL}, {NULL, NULL},
};
