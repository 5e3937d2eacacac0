/* What a significant ridge is, going by its own rows and by what lies beside it. */
#ifndef OZMA_SEARCH_DRIFT_VERDICT_H
#define OZMA_SEARCH_DRIFT_VERDICT_H

#include "search/drift/scan.h"

typedef enum {
    OZ_LINE,   /* a tone that drifts or is wide */
    OZ_STEADY, /* a narrow, steady one, which the tone detector may know better */
    OZ_BEYOND, /* a line outside the range of drifts */
    OZ_BURST,  /* its sum rests on a few rows */
    OZ_ROUGH,  /* its surroundings are not noise, and it does not stand out from them */
    OZ_COMB    /* several narrower lines side by side */
} oz_verdict;

/* The lead holds only the rows in which the signal is. */
typedef struct {
    oz_lead lead;
    oz_verdict verdict;
} oz_finding;

typedef OZ_ARRAY(oz_finding) oz_findings;

/* One finding for each lead, in their order. Free the items. */
oz_findings oz_judge_leads(const oz_scan *scan, const oz_leads *leads);

/* In bins: what is left of the ridge's width without the smear of its drift. At least 1. */
double oz_own_width(const oz_lead *lead);
/* The width of the strips in which a comb is sought. */
double oz_tooth_width(const oz_ridge *ridge);

#endif
