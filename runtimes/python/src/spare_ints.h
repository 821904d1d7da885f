/* A few dead small integers are kept for reuse. Arithmetic makes and drops one at every step, and
 * the calls to the allocator cost several times as much here as natively. */
enum { MOST_SPARE = 24, SPARE_DIGITS = 2 };
static PyLongObject *spare[MOST_SPARE];
static size_t spare_count;

/* Both allocators round a one-digit integer's size up to that of two. */
static inline void *allocate_int(size_t size) {
  int fits = size <= offsetof(PyLongObject, long_value.ob_digit) + SPARE_DIGITS * sizeof(digit);
  return fits && spare_count ? spare[--spare_count] : PyObject_Malloc(size);
}

static inline void free_int(PyObject *self) {
  if (PyLong_CheckExact(self) && spare_count < MOST_SPARE && _PyLong_DigitCount((PyLongObject *)self) <= SPARE_DIGITS)
    spare[spare_count++] = (PyLongObject *)self;
  else Py_TYPE(self)->tp_free(self);
}
