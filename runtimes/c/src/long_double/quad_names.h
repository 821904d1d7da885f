/* Comes first in each file that needs all 113 bits. It gives their functions the names by which
 * functions.c, which sets that precision, calls them. */
#pragma redefine_extname atanl __quad_atanl
#pragma redefine_extname atan2l __quad_atan2l
#pragma redefine_extname ceill __quad_ceill
#pragma redefine_extname floorl __quad_floorl
#pragma redefine_extname fmal __quad_fmal
#pragma redefine_extname fmodl __quad_fmodl
#pragma redefine_extname modfl __quad_modfl
#pragma redefine_extname nextafterl __quad_nextafterl
#pragma redefine_extname rintl __quad_rintl
#pragma redefine_extname roundl __quad_roundl
#pragma redefine_extname truncl __quad_truncl
#pragma redefine_extname __floatscan __quad_floatscan
