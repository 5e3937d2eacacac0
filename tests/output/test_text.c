#include <math.h>
#include <string.h>

#include "core/numbers.h"
#include "output/fixture.h"
#include "output/text.h"

static const struct {
    const char *text, *plain, *csv, *json;
} names[] = {
    {"a b.wav", "a b.wav", "a b.wav", "\"a b.wav\""},
    {"Ωμέγα📡", "Ωμέγα📡", "Ωμέγα📡", "\"Ωμέγα📡\""},
    {"-", "-", "-", "\"-\""},
    {"-12.5", "-12.5", "-12.5", "\"-12.5\""},
    {"-1+1", "-1+1", "'-1+1", "\"-1+1\""},
    {"+A1", "+A1", "'+A1", "\"+A1\""},
    {" @A1", " @A1", "' @A1", "\" @A1\""},
    {"a;=1", "a;=1", "\"a;=1\"", "\"a;=1\""},
    {"=F(\"a\",1)", "=F(\"a\",1)", "\"'=F(\"\"a\"\",1)\"", "\"=F(\\\"a\\\",1)\""},
    {"a\\b", "a\\b", "a\\b", "\"a\\\\b\""},
    {"\t=1\n", "\\x09=1\\x0a", "\\x09=1\\x0a", "\"\\u0009=1\\u000a\""},
    {"\033[2J", "\\x1b[2J", "\\x1b[2J", "\"\\u001b[2J\""},
    {"\xc2\x9b", "\\xc2\\x9b", "\\xc2\\x9b", "\"\\u009b\""},
    {"caf\xe9.", "caf\\xe9.", "caf\\xe9.", "\"caf\\ufffd.\""},
    {"\xc0\xaf", "\\xc0\\xaf", "\\xc0\\xaf", "\"\\ufffd\\ufffd\""}, /* overlong */
    {"\xed\xa0\x80", "\\xed\\xa0\\x80", "\\xed\\xa0\\x80", "\"\\ufffd\\ufffd\\ufffd\""}, /* D800 */
    {"\xf0\x9f", "\\xf0\\x9f", "\\xf0\\x9f", "\"\\ufffd\\ufffd\""}, /* cut short */
};

static void check_printed(void (*print)(FILE *, const char *), const char *text,
                          const char *expected)
{
    char printed[128] = "";
    FILE *stream = fmemopen(printed, sizeof printed, "w");
    print(stream, text);
    fclose(stream);
    ck_assert_str_eq(printed, expected);
}

START_TEST(names_stay_text)
{
    check_printed(ozma_print_text, names[_i].text, names[_i].plain);
    check_printed(oz_print_csv_text, names[_i].text, names[_i].csv);
    check_printed(ozma_print_json_text, names[_i].text, names[_i].json);
}

static const struct {
    double mjd;
    const char *text;
} dates[] = {
    {0, "1858-11-17T00:00:00Z"},
    {51544.5, "2000-01-01T12:00:00Z"},
    {60369 + 3661.232 / 86400, "2024-02-29T01:01:01.232Z"},
    {60369 + 0.000123 / 86400, "2024-02-29T00:00:00.000123Z"},
    {1 - 1e-13, "1858-11-18T00:00:00Z"},
    {NAN, ""},
    {1e300, ""},
};

START_TEST(dates_are_iso_8601)
{
    char text[OZMA_TIME_BYTES];
    ck_assert_int_eq(ozma_format_time(dates[_i].mjd, text), dates[_i].text[0] != '\0');
    ck_assert_str_eq(text, dates[_i].text);
}

Suite *text_suite(void)
{
    Suite *suite = suite_create("text");
    TCase *tests = test_case(suite, "text");
    tcase_add_loop_test(tests, names_stay_text, 0, OZ_COUNT(names));
    tcase_add_loop_test(tests, dates_are_iso_8601, 0, OZ_COUNT(dates));
    return suite;
}
