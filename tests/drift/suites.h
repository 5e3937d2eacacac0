#ifndef OZMA_TESTS_DRIFT_SUITES_H
#define OZMA_TESTS_DRIFT_SUITES_H

#include <check.h>

Suite *drift_lines_suite(void);
Suite *drift_neighbours_suite(void);
Suite *drift_noise_suite(void);
Suite *drift_samples_suite(void);
Suite *drift_voyager_suite(void);

#endif
