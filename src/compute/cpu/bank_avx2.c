#include "compute/cpu/cpu.h"

#if OZ_HAVE_AVX2
#define LANES 8
#define EACH_PAIR(list) list(0), list(2), list(4), list(6)
#define TARGET OZ_AVX2
#define PASSES oz_bank_passes_avx2
#include "compute/cpu/bank_passes.h"
#endif
