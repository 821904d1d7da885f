#pragma once
#include "host.h"

#ifndef weak
#define weak __attribute__((weak))
#endif

char **__fuelrun_arguments(int *count);
void __fuelrun_load_environment(void);
void __funcs_on_exit(void);
void __stdio_exit(void);
