/* Part of ozma.h. Spectrograms and cut-outs of recordings. */
#ifndef OZMA_EXPORT_H
#define OZMA_EXPORT_H

#include "search.h"

#endif
