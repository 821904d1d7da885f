/* `_host`: what the glue in `lib/` needs from the sandbox, or needs to be fast. */
#include <Python.h>
#include <fcntl.h>
#include <marshal.h>
#include <sys/stat.h>
#include "host.h"

enum { PYC_HEADER = 16 };

static PyObject *load_code(PyObject *module, PyObject *path) {
  struct stat status;
  int fd = open(PyUnicode_AsUTF8(path), O_RDONLY);
  if (fd < 0 || fstat(fd, &status)) return PyErr_SetFromErrnoWithFilenameObject(PyExc_OSError, path);
  char *bytes = malloc(status.st_size);
  read(fd, bytes, status.st_size);
  close(fd);
  PyObject *code = PyMarshal_ReadObjectFromString(bytes + PYC_HEADER, status.st_size - PYC_HEADER);
  free(bytes);
  return code;
}

static PyObject *with_finalizer(PyObject *module, PyObject *objects) {
  PyObject *found = PyList_New(0);
  for (Py_ssize_t i = 0; i < PyList_GET_SIZE(objects); i++) {
    PyObject *object = PyList_GET_ITEM(objects, i);
    if (Py_TYPE(object)->tp_finalize && !PyGen_CheckExact(object)) PyList_Append(found, object);
  }
  return found;
}

static PyObject *finalize(PyObject *module, PyObject *object) {
  PyObject_CallFinalizer(object);
  Py_RETURN_NONE;
}

static PyObject *explain(PyObject *module, PyObject *bytes) {
  __fuelrun_explain(to_host(PyBytes_AsString(bytes)), PyBytes_Size(bytes));
  Py_RETURN_NONE;
}

static PyObject *out_of_memory(PyObject *module, PyObject *unused) { __fuelrun_fail(FAILURE_MEMORY); }

static PyObject *region(PyObject *module, PyObject *inside) {
  __fuelrun_region(inside == Py_True);
  Py_RETURN_NONE;
}

static PyObject *draw(PyObject *module, PyObject *arguments) {
  unsigned long long most, drawn;
  if (!PyArg_ParseTuple(arguments, "KK", &most, &drawn)) return NULL;
  return PyLong_FromUnsignedLongLong(__fuelrun_draw(most, drawn));
}

static void *counted_malloc(void *context, size_t size) { return malloc(size); }
static void *counted_calloc(void *context, size_t count, size_t size) { return calloc(count, size); }

/* Sends new objects to the C heap, which counts bytes, instead of to pymalloc's pools.
 * pymalloc already passes on pointers that are not its own when they are freed or resized. */
static PyObject *count_allocations(PyObject *module, PyObject *unused) {
  for (PyMemAllocatorDomain domain = PYMEM_DOMAIN_MEM; domain <= PYMEM_DOMAIN_OBJ; domain++) {
    PyMemAllocatorEx allocator;
    PyMem_GetAllocator(domain, &allocator);
    allocator.malloc = counted_malloc, allocator.calloc = counted_calloc;
    PyMem_SetAllocator(domain, &allocator);
  }
  Py_RETURN_NONE;
}

static PyMethodDef functions[] = {
    {"load_code", load_code, METH_O}, {"with_finalizer", with_finalizer, METH_O}, {"finalize", finalize, METH_O},
    {"explain", explain, METH_O}, {"out_of_memory", out_of_memory, METH_NOARGS}, {"region", region, METH_O},
    {"draw", draw, METH_VARARGS}, {"count_allocations", count_allocations, METH_NOARGS}, {NULL},
};

PyObject *PyInit__host(void) {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_host", .m_methods = functions};
  return PyModuleDef_Init(&definition);
}
