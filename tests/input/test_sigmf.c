#include "input/fixture.h"

#define J2000 51544.5
#define PLAIN "'core:datatype':'ci16_le','core:sample_rate':1000"
#define AT(sample) "{'core:sample_start':" #sample
#define TUNED(sample, hz) AT(sample) ",'core:frequency':" #hz
#define STAMPED(sample, second) AT(sample) ",'core:datetime':'2000-01-01T12:00:" second "Z'"

/* Single quotes stand for double ones. */
static const char *metadata(const char *global, const char *captures)
{
    static char text[2048];
    snprintf(text, sizeof text,
             "{'annotations':[],'captures':[%s],'global':{'core:version':'1.2.5',%s}}", captures,
             global);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    return text;
}

static const char *save_pair(const char *global, const char *captures)
{
    put(noise, NOISE_BYTES);
    save("a.sigmf-data");
    put_text(metadata(global, captures));
    return save("a.sigmf-meta");
}

START_TEST(all_28_types_are_read_in_place)
{
    for (unsigned i = 0; i < 32; i++) {
        const char *type = ozma_sample_type_name((ozma_sample_type){i / 4, i & 1, i & 2});
        char global[128];
        snprintf(global, sizeof global,
                 "'core:datatype':'%s','core:sample_rate':0.5,'core:num_channels':3", type);
        ck_assert_double_eq(open_ok(save_pair(global, ""))->rate_hz, 0.5);
        ck_assert(oz_recording_has_random_access(recording));
        expect_layout(type, 3);
        expect_samples(noise, NOISE_BYTES);
        expect_warning(NULL);
    }
}
END_TEST

START_TEST(either_file_or_the_stem_names_the_recording)
{
    static const char *const names[] = {"a.sigmf-meta", "a.sigmf-data", "a", "a.sigmf-"};
    save_pair(PLAIN, "");
    put_text("\xef\xbb\xbf");
    put_text(metadata(PLAIN
                      ",'core:geolocation':[],'x:y':1e30,'core:extensions':[{'optional':true}]",
                      AT(0) ",'core:frequency':'1e9','core:datetime':'2000-01-01T12:00:00.864'}"));
    save("a.sigmf-meta");
    for (size_t i = 0; i < OZ_COUNT(names); i++) {
        const ozma_info *info = open_ok(test_temp_path(names[i]));
        ck_assert_str_eq(info->format, "sigmf");
        ck_assert(info->center_hz == 1e9 && info->segment_count == 0);
        expect_near(info->start_mjd, J2000 + 1e-5, 1e-10);
        expect_samples(noise, NOISE_BYTES);
    }
}
END_TEST

START_TEST(headers_and_trailers_are_skipped)
{
    put_text("RIFF...");
    put(noise, 4000);
    put_text("abc");
    put(noise + 4000, 8000);
    put_text("the end");
    save("foreign.dat");
    const char *path =
        save_pair(PLAIN ",'core:dataset':'foreign.dat','core:trailing_bytes':7",
                  AT(0) ",'core:header_bytes':7}," AT(1000) ",'core:header_bytes':3}");
    ck_assert_uint_eq(open_ok(path)->segment_count, 0);
    expect_samples(noise, 12000);
    expect_warning(NULL);
}
END_TEST

static const struct {
    const char *captures;
    uint64_t second_sample; /* 0 if there is only one segment */
    double center_hz, start_s;
} timelines[] = {
    {TUNED(0, 5) "}," TUNED(500, 5) "}", 0, 0, 0},
    {TUNED(0, 5) "}," TUNED(500, 6) "}," TUNED(900, 6) "}", 500, 6, NAN},
    {TUNED(0, 5) "}," TUNED(500, 6) "}," TUNED(500, 7) "}", 500, 7, NAN},
    {TUNED(0, 5) "}," AT(500) "}", 500, NAN, NAN},
    {TUNED(500, 5) "}", 500, 5, NAN},
    {TUNED(0, 5) "}," TUNED(12000, 6) "}", 0, 0, 0},
    {STAMPED(0, "00.000") "}," STAMPED(2500, "02.501") "}", 0, 0, 0},
    {STAMPED(0, "00") "}," STAMPED(2500, "02") "}", 0, 0, 0},
    {STAMPED(0, "00") "}," STAMPED(2000, "03") "}", 2000, NAN, 3},
    {STAMPED(0, "00.000") "}," STAMPED(2500, "02.600") "}", 2500, NAN, 2.6},
    {STAMPED(0, "00") ",'core:frequency':5}," TUNED(500, 6) "}", 500, 6, 0.5},
    {AT(0) ",'core:global_index':70}," AT(500) ",'core:global_index':570}", 0, 0, 0},
    {STAMPED(0, "00") ",'core:global_index':70}," AT(500) ",'core:global_index':571}", 500, NAN,
     0.501},
};

START_TEST(only_retunes_and_gaps_start_segments)
{
    const ozma_info *info = open_ok(save_pair(PLAIN, timelines[_i].captures));
    expect_samples(noise, NOISE_BYTES);
    ck_assert_uint_eq(info->segment_count, timelines[_i].second_sample ? 2 : 0);
    if (info->segment_count == 0)
        return;
    ck_assert_uint_eq(info->segments[0].first_sample, 0);
    ck_assert_uint_eq(info->segments[1].first_sample, timelines[_i].second_sample);
    expect_near(info->segments[1].center_hz, timelines[_i].center_hz, 0);
    expect_near((info->segments[1].start_mjd - J2000) * 86400, timelines[_i].start_s, 1e-5);
}
END_TEST

START_TEST(options_move_all_segments_together)
{
    options.center_hz = 1000;
    options.start_mjd = 60000;
    options.rate_hz = 1;
    const ozma_info *info =
        open_ok(save_pair(PLAIN ",'core:offset':7000", TUNED(7000, 5) "}," TUNED(7864, 25) "}"));
    ck_assert_uint_eq(info->segment_count, 2);
    ck_assert_uint_eq(info->segments[1].first_sample, 864);
    ck_assert(info->segments[0].center_hz == 1000 && info->segments[1].center_hz == 1020);
    expect_near(info->segments[1].start_mjd, 60000.01, 1e-10);
}
END_TEST

START_TEST(faulty_metadata_is_refused_with_the_cause)
{
    static const char *const faults[][3] = {
        {PLAIN ",", "", "not JSON"},
        {PLAIN ",'core:metadata_only':true", "", "metadata_only"},
        {PLAIN ",'core:extensions':[{'name':'zip','optional':false}]", "", "\"zip\""},
        {PLAIN ",'core:datatype':'ci12'", "", "\"ci12\""},
        {PLAIN ",'core:sample_rate':0", "", "rate of 0 Hz"},
        {PLAIN ",'core:sample_rate':'NaN'", "", "core:sample_rate"},
        {PLAIN ",'core:num_channels':0", "", "core:num_channels"},
        {PLAIN ",'core:num_channels':1.5", "", "core:num_channels"},
        {PLAIN ",'core:num_channels':1e9", "", "core:num_channels"},
        {PLAIN ",'core:dataset':'../a.sigmf-data'", "", "without a path"},
        {PLAIN ",'core:dataset':'absent.dat'", "", "absent.dat"},
        {PLAIN ",'core:trailing_bytes':1e18", "", "no samples"},
        {PLAIN, AT(0) ",'core:header_bytes':1e18}", "no samples"},
        {PLAIN, AT(-1) "}", "core:sample_start"},
        {PLAIN, AT(9) "}," AT(8) "}", "not sorted"},
        {PLAIN, TUNED(0, []) "}", "core:frequency"},
        {PLAIN, TUNED(0, 1) "}," TUNED(9, 1e300) "}", "core:frequency"},
        {PLAIN, "7", "an object"},
    };
    for (size_t i = 0; i < OZ_COUNT(faults); i++)
        expect_refusal(save_pair(faults[i][0], faults[i][1]), OZMA_ERROR_INPUT, faults[i][2]);
    expect_refusal(save_pair("'core:datatype':'cu8'", ""), OZMA_ERROR_USAGE, "add --rate");
    expect_refusal(save_pair("'core:sample_rate':1", ""), OZMA_ERROR_USAGE, "add --type");
}
END_TEST

/* Sizes too large for the octal field go in base 256. */
static void put_tar_header(const char *prefix, const char *name, char kind, uint64_t size)
{
    char header[512] = {0};
    snprintf(header, 100, "%.99s", name);
    snprintf(header + 124, 12, "%011llo", (unsigned long long)size & 077777777777);
    for (int i = 0; size >> 33 && i < 12; i++)
        header[124 + i] = (char)(i == 0 ? 0x80 : i < 4 ? 0 : size >> 8 * (11 - i));
    memset(header + 148, ' ', 8);
    header[156] = kind;
    memcpy(header + 257, (char[]){'u', 's', 't', 'a', 'r', 0, '0', '0'}, 8);
    snprintf(header + 345, 155, "%s", prefix);
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += (uint8_t)header[i];
    snprintf(header + 148, 8, "%06o", sum);
    put(header, sizeof header);
}

static void put_member(const char *prefix, const char *name, char kind, const void *bytes,
                       size_t size)
{
    put_tar_header(prefix, name, kind, size);
    put(bytes, size);
    put(NULL, OZ_ROUND_UP(size, 512) - size);
}

static void put_metadata(const char *name)
{
    const char *text = metadata(PLAIN, "");
    put_member("", name, '0', text, strlen(text));
}

START_TEST(archives_are_read_in_place)
{
    static const char pax[] = "14 mtime=1.25\n27 path=deep/in.sigmf-data\n";
    put_member("", "deep/", '5', NULL, 0);
    put_member("", "deep/._in.sigmf-meta", '0', noise, 100);
    put_metadata("./deep/in.sigmf-meta");
    if (_i == 1)
        put_member("", "PaxHeader", 'x', pax, strlen(pax));
    if (_i == 2)
        put_member("", "././@LongLink", 'L', "deep/in.sigmf-data", 19);
    put_member(_i == 0 ? "deep" : "", _i == 0 ? "in.sigmf-data" : "cut", '0', noise, NOISE_BYTES);
    put(NULL, 1024);
    const char *path = save("b.sigmf");
    open_ok(test_temp_path("b"));
    ck_assert(oz_recording_has_random_access(recording));
    expect_samples(noise, NOISE_BYTES);
    expect_warning(NULL);

    ck_assert_int_eq(truncate(path, 20480), 0);
    open_ok(path);
    expect_samples(noise, 20480 - (_i == 0 ? 6 : 8) * 512);
    expect_warning("cut short");
}
END_TEST

START_TEST(archives_hold_more_than_8_gib)
{
    const uint64_t size = UINT64_C(9) << 30;
    if (_i == 1)
        put_member("", "PaxHeader", 'x', "19 size=9663676416\n", 19);
    put_tar_header("", "a.sigmf-data", '0', _i == 1 ? 0 : size);
    size_t start = built_bytes;
    const char *path = save("big.sigmf");
    put_metadata("a.sigmf-meta");
    save_at(path, start + size);
    ck_assert_uint_eq(open_ok(path)->samples, size / 4);
    unlink(path);
}
END_TEST

START_TEST(one_of_several_recordings_must_be_chosen)
{
    put_metadata("x/one.sigmf-meta");
    put_member("", "x/one.sigmf-data", '0', noise, 400);
    put_member("", "y/two.sigmf-data", '0', noise + 400, 800);
    put_metadata("y/two.sigmf-meta");
    put_metadata("three.sigmf-meta");
    const char *path = save("c.sigmf");
    expect_refusal(path, OZMA_ERROR_USAGE, "c.sigmf:NAME from: x/one, y/two, three");
    expect_refusal(test_temp_path("c.sigmf:on"), OZMA_ERROR_USAGE, "no such recording");
    expect_refusal(test_temp_path("c.sigmf:three"), OZMA_ERROR_INPUT, "three.sigmf-data");
    open_ok(test_temp_path("c.sigmf:one"));
    expect_samples(noise, 400);
    open_ok(test_temp_path("c.sigmf:y/two.sigmf-meta"));
    expect_samples(noise + 400, 800);

    put_text("?");
    save_at(path, 1024);
    expect_refusal(path, OZMA_ERROR_INPUT, "damaged at byte 1024");
    put(noise, 2000);
    expect_refusal(save("c.sigmf"), OZMA_ERROR_INPUT, "not a tar archive");
}
END_TEST

Suite *sigmf_suite(void)
{
    Suite *suite = suite_create("sigmf");
    TCase *tcase = input_case(suite, "pair");
    tcase_add_test(tcase, all_28_types_are_read_in_place);
    tcase_add_test(tcase, either_file_or_the_stem_names_the_recording);
    tcase_add_test(tcase, headers_and_trailers_are_skipped);
    tcase_add_loop_test(tcase, only_retunes_and_gaps_start_segments, 0, OZ_COUNT(timelines));
    tcase_add_test(tcase, options_move_all_segments_together);
    tcase_add_test(tcase, faulty_metadata_is_refused_with_the_cause);
    tcase = input_case(suite, "archive");
    tcase_add_loop_test(tcase, archives_are_read_in_place, 0, 3);
    tcase_add_loop_test(tcase, archives_hold_more_than_8_gib, 0, 2);
    tcase_add_test(tcase, one_of_several_recordings_must_be_chosen);
    return suite;
}
