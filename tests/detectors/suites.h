#ifndef OZMA_TESTS_DETECTORS_SUITES_H
#define OZMA_TESTS_DETECTORS_SUITES_H

#include "support/support.h"

Suite *series_suite(void);
Suite *folds_suite(void);
Suite *patterns_suite(void);

#endif
