#include "core/numbers.h"
#include "core/sigproc.h"
#include "core/suites.h"

static const struct {
    double packed, angle;
} angles[] = {
    {174715.0, 17.7875},
    {171003.984, 17 + 10 / 60.0 + 3.984 / 3600},
    {-282259.16, -(28 + 22 / 60.0 + 59.16 / 3600)},
    {-3000.0, -0.5},
    {121000.0, 12 + 10 / 60.0}, /* just under a whole minute in binary */
    {0, 0},
};

START_TEST(angles_pack_and_unpack)
{
    ck_assert_double_eq_tol(oz_sigproc_pack_angle(angles[_i].angle), angles[_i].packed, 1e-7);
    ck_assert_double_eq_tol(oz_sigproc_unpack_angle(angles[_i].packed), angles[_i].angle, 1e-12);
}
END_TEST

Suite *sigproc_suite(void)
{
    Suite *suite = suite_create("sigproc");
    tcase_add_loop_test(test_case(suite, "sigproc"), angles_pack_and_unpack, 0, OZ_COUNT(angles));
    return suite;
}
