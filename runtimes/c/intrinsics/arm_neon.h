/* Portable programs include this wherever they do not find x86. */
#pragma once
#define SIMDE_ENABLE_NATIVE_ALIASES
#define SIMDE_FLOAT16_API SIMDE_FLOAT16_API_PORTABLE
#include <simde/arm/neon.h>
