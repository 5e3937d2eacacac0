#include <stdlib.h>
#include <string.h>

#include "core/numbers.h"
#include "core/sample.h"
#include "core/suites.h"

START_TEST(all_28_names_mean_what_they_spell)
{
    static const char *const scalars[] = {"i8",     "u8",     "i16_le", "i16_be", "u16_le",
                                          "u16_be", "i32_le", "i32_be", "u32_le", "u32_be",
                                          "f32_le", "f32_be", "f64_le", "f64_be"};
    for (size_t i = 0; i < 28; i++) {
        char name[16];
        snprintf(name, sizeof name, "%c%s", "rc"[i % 2], scalars[i / 2]);
        long bits = strtol(name + 2, NULL, 10);
        ozma_sample_type type;
        ck_assert_msg(ozma_parse_sample_type(name, &type), "%s", name);
        ck_assert_str_eq(ozma_sample_type_name(type), name);
        ck_assert(type.is_complex == (name[0] == 'c'));
        ck_assert(type.big_endian == (strstr(name, "_be") != NULL));
        ck_assert_uint_eq(ozma_sample_bytes(type), bits / 8 * (1 + i % 2));
        ck_assert_double_eq(oz_scalar_zero(type.scalar),
                            name[1] == 'u' ? ((1ULL << bits) - 1) / 2.0 : 0);
        ck_assert_double_eq(oz_scalar_full_scale(type.scalar),
                            name[1] == 'f' ? 1 : 1ULL << (bits - 1));
    }
}
END_TEST

START_TEST(aliases_are_taken_and_nonsense_is_not)
{
    static const char *const aliases[][2] = {
        {"cs8", "ci8"}, {"CS16", "ci16_le"}, {"cf32", "cf32_le"}, {"cu8_be", "cu8"}};
    static const char *const nonsense[] = {"", "c", "ci", "ci24", "cf16", "ci16_me", "xi8", "ci1"};
    ozma_sample_type type;
    for (size_t i = 0; i < OZ_COUNT(aliases); i++) {
        ck_assert(ozma_parse_sample_type(aliases[i][0], &type));
        ck_assert_str_eq(ozma_sample_type_name(type), aliases[i][1]);
    }
    for (size_t i = 0; i < OZ_COUNT(nonsense); i++)
        ck_assert_msg(!ozma_parse_sample_type(nonsense[i], &type), "%s", nonsense[i]);
}
END_TEST

Suite *sample_suite(void)
{
    Suite *suite = suite_create("sample");
    TCase *tcase = test_case(suite, "sample");
    tcase_add_test(tcase, all_28_names_mean_what_they_spell);
    tcase_add_test(tcase, aliases_are_taken_and_nonsense_is_not);
    return suite;
}
