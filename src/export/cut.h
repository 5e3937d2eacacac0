/* The two kinds of cut-out. Both take checked options, with a hit's line turned into a band. */
#ifndef OZMA_EXPORT_CUT_H
#define OZMA_EXPORT_CUT_H

#include "export/selection.h"

ozma_status oz_extract_samples(ozma_recording *recording, const ozma_export *what,
                               ozma_error *error);
ozma_status oz_extract_spectrogram(const ozma_recording *recording, const ozma_export *what,
                                   ozma_error *error);

#endif
