// clang drops an array that is filled and never read, where g++ allocates it and may run out of
// memory. `<new>` gives the operator this other name, which the optimiser does not know.
extern "C" void *_Znam(unsigned long size);
extern "C" __attribute__((weak)) void *__fuelrun_new_array(unsigned long size) { return _Znam(size); }
