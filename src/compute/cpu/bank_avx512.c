#include "compute/cpu/cpu.h"

#if OZ_HAVE_AVX2
#define LANES 16
#define EACH_PAIR(list) list(0), list(2), list(4), list(6), list(8), list(10), list(12), list(14)
#define TARGET __attribute__((target("avx512f,fma")))
#define PASSES oz_bank_passes_avx512
#include "compute/cpu/bank_passes.h"
#endif
