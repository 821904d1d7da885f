/* Starts CPython once, for the snapshot, and hands each run to `lib/_fuelrun.py`. */
#include <Python.h>
#include <marshal.h>
#include "pycore_import.h"
#include "process.h"

#define LIBRARY "/usr/lib/python3.13"

void __wasm_call_ctors(void);

/* CPython's build freezes these with a second interpreter. Here the first start does it. */
static const char *const frozen_sources[] = {
    LIBRARY "/importlib/_bootstrap.py", LIBRARY "/importlib/_bootstrap_external.py", LIBRARY "/zipimport.py"};
static const char *const frozen_titles[] = {
    "<frozen importlib._bootstrap>", "<frozen importlib._bootstrap_external>", "<frozen zipimport>"};
static struct _frozen frozen[] = {{"_frozen_importlib"}, {"_frozen_importlib_external"}, {"zipimport"}, {0}};
static const struct _module_alias aliases[] = {
    {"_frozen_importlib", "importlib._bootstrap"}, {"_frozen_importlib_external", "importlib._bootstrap_external"}, {0}};
const struct _frozen *_PyImport_FrozenBootstrap = frozen, *_PyImport_FrozenStdlib = frozen + 3,
                     *_PyImport_FrozenTest = frozen + 3, *PyImport_FrozenModules;
const struct _module_alias *_PyImport_FrozenAliases = aliases;

/* Every path is given in `start`, so there is nothing to search for. */
PyStatus _PyConfig_InitPathConfig(PyConfig *config, int compute) { return PyStatus_Ok(); }

static PyObject *checked(PyObject *result) {
  if (result) return result;
  PyErr_Print();
  abort();
}

static void start(int with_imports) {
  PyPreConfig early;
  PyPreConfig_InitIsolatedConfig(&early);
  early.utf8_mode = 1;
  Py_PreInitialize(&early);
  PyConfig config;
  PyConfig_InitIsolatedConfig(&config);
  config.use_hash_seed = config.module_search_paths_set = 1;
  config.site_import = config.write_bytecode = config.hash_seed = 0;
  config._install_importlib = config._init_main = with_imports;
  PyWideStringList_Append(&config.module_search_paths, L"" LIBRARY);
  wchar_t **prefixes[] = {&config.prefix, &config.base_prefix, &config.exec_prefix, &config.base_exec_prefix};
  for (int i = 0; i < 4; i++) PyConfig_SetString(&config, prefixes[i], L"/usr");
  PyConfig_SetString(&config, &config.executable, L"/usr/bin/python3");
  PyConfig_SetString(&config, &config.base_executable, L"/usr/bin/python3");
  PyConfig_SetString(&config, &config.stdlib_dir, L"" LIBRARY);
  PyConfig_SetString(&config, &config.platlibdir, L"lib");
  PyStatus status = Py_InitializeFromConfig(&config);
  if (PyStatus_Exception(status)) Py_ExitStatusException(status);
  PyConfig_Clear(&config);
}

static void freeze(int index) {
  FILE *file = fopen(frozen_sources[index], "rb");
  char *source = NULL;
  size_t capacity = 0;
  getdelim(&source, &capacity, 0, file);
  PyObject *code = checked(Py_CompileString(source, frozen_titles[index], Py_file_input));
  PyObject *bytes = checked(PyMarshal_WriteObjectToString(code, Py_MARSHAL_VERSION));
  frozen[index].size = PyBytes_GET_SIZE(bytes);
  frozen[index].code = memcpy(malloc(frozen[index].size), PyBytes_AS_STRING(bytes), frozen[index].size);
  Py_DECREF(bytes), Py_DECREF(code), free(source), fclose(file);
}

/* Arenas come straight from the heap: the C runtime's mmap would clear each one first. */
static void *allocate_arena(void *context, size_t size) { return malloc(size); }
static void free_arena(void *context, void *arena, size_t size) { free(arena); }

static PyObject *run;

__attribute__((export_name("fuelrun_prepare"))) void prepare(void) {
  __wasm_call_ctors();
  __fuelrun_load_environment();
  PyObject_SetArenaAllocator(&(PyObjectArenaAllocator){NULL, allocate_arena, free_arena});
  start(0);
  for (int i = 0; i < 3; i++) freeze(i);
  _PyImport_InitCore(PyThreadState_Get(), PyImport_AddModule("sys"), 1);
  start(1);
  PyObject *glue = checked(PyImport_ImportModule("_fuelrun"));
  run = checked(PyObject_CallMethod(glue, "prepare", NULL));
  /* Room for a small run, which then never has to grow the memory. */
  void *volatile room = malloc(3 << 19);
  free(room);
}

static PyObject *to_list(char **strings) {
  PyObject *list = PyList_New(0);
  for (; *strings; strings++) PyList_Append(list, checked(PyUnicode_DecodeFSDefault(*strings)));
  return list;
}

void _start(void) {
  extern char **environ;
  int count;
  if (!run) prepare();
  __fuelrun_load_environment();
  PyObject *arguments = to_list(__fuelrun_arguments(&count));
  long status = PyLong_AsLong(checked(PyObject_CallFunctionObjArgs(run, arguments, to_list(environ), NULL)));
  if (status) _Exit(status);
}
