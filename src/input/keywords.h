/* SIGPROC's keywords, which describe filterbank and HDF5 files alike. */
#ifndef OZMA_INPUT_KEYWORDS_H
#define OZMA_INPUT_KEYWORDS_H

#include "input/reader.h"

/* NaN or "" where a keyword is absent. */
typedef struct oz_keywords {
    double telescope_id, machine_id, data_type, barycentric, pulsarcentric;
    double nbits, is_signed, nchans, nifs, nsamples, nfpc, nbeams, ibeam, refbeam;
    double fch1, foff, tstart, tsamp, az_start, za_start;
    double src_raj, src_dej; /* for oz_keywords_apply, in decimal hours and degrees */
    double unused;
    char source_name[OZ_NAME_SIZE], rawdatafile[OZ_NAME_SIZE];
} oz_keywords;

typedef enum oz_keyword_type {
    OZ_KEYWORD_INT8,
    OZ_KEYWORD_INT32,
    OZ_KEYWORD_INT64,
    OZ_KEYWORD_DOUBLE,
    OZ_KEYWORD_TEXT
} oz_keyword_type;

typedef struct oz_keyword {
    const char *name;
    oz_keyword_type type; /* in a filterbank file */
    size_t offset;        /* in oz_keywords */
} oz_keyword;

extern const oz_keyword oz_keyword_table[]; /* ends with a NULL name */

static inline void *oz_keyword_value(oz_keywords *keywords, const oz_keyword *keyword)
{
    return (char *)keywords + keyword->offset;
}

void oz_keywords_init(oz_keywords *keywords);
/* Checks them, and completes the recording's info. Its rows, bins, ifs and bits are set already. */
ozma_status oz_keywords_apply(const oz_keywords *keywords, ozma_recording *recording,
                              ozma_error *error);

#endif
