#define LANES 4
#define EACH_PAIR(list) list(0), list(2)
#define TARGET
#define PASSES oz_bank_passes_portable
#include "compute/cpu/bank_passes.h"
