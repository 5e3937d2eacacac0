#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "core/numbers.h"
#include "output/fixture.h"

static const char *const streaming_formats[] = {"table", "csv", "jsonl"};

static const struct {
    const char *name, *start;
} extensions[] = {
    {"a.CSV", "file,kind"}, {"a.jsonl", "{\"file\""},  {"a.ndjson", "{\"file\""},
    {"a.txt", "kind  "},    {"a.sigmf-meta", "{\n  "}, {"plain", "file,kind"},
    {"a.dat", "# ---"},
};

static void write_recording(ozma_writer *writer, const char *name)
{
    ozma_info info = example_info();
    info.path = name;
    ozma_hit hit = example_hit();
    ozma_writer_describe_search(writer, &steady_search);
    ck_assert_int_eq(ozma_writer_begin(writer, &info, NULL), OZMA_OK);
    ck_assert_int_eq(ozma_writer_add(writer, &hit, NULL), OZMA_OK);
    ck_assert_int_eq(ozma_writer_end(writer, NULL), OZMA_OK);
}

START_TEST(the_extension_picks_the_format_and_the_file_appears_on_commit)
{
    const char *path = test_temp_path(extensions[_i].name);
    ozma_writer *writer = open_writer(path, NULL, 1);
    write_recording(writer, "a.wav");
    ck_assert_int_ne(access(path, F_OK), 0);
    ck_assert_int_eq(ozma_writer_commit(writer, NULL), OZMA_OK);
    ck_assert_mem_eq(read_text(path), extensions[_i].start, strlen(extensions[_i].start));
}

START_TEST(several_recordings_share_one_result)
{
    const char *path = test_temp_path("several");
    ozma_writer *writer = open_writer(path, streaming_formats[_i], 3);
    ozma_info failed = example_info();
    write_recording(writer, "first.wav");
    ck_assert_int_eq(ozma_writer_begin(writer, &failed, NULL), OZMA_OK);
    ozma_writer_abandon(writer);
    write_recording(writer, "third.wav");
    ck_assert_int_eq(ozma_writer_commit(writer, NULL), OZMA_OK);
    const char *text = read_text(path);
    ck_assert_uint_eq(count_of(text, "first.wav"), 1);
    ck_assert_uint_eq(count_of(text, failed.path), 0);
    ck_assert_uint_eq(count_of(text, "third.wav"), 1);
    ck_assert_uint_eq(count_of(text, "file,kind"), strcmp(streaming_formats[_i], "csv") == 0);
}

START_TEST(a_streams_hits_arrive_one_by_one)
{
    int ends[2];
    ck_assert_int_eq(pipe2(ends, O_NONBLOCK), 0);
    char path[32];
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    ozma_writer *writer = open_writer(path, streaming_formats[_i], 1);
    ozma_info info = example_info();
    info.samples = OZMA_UNKNOWN_LENGTH;
    ozma_hit hit = example_hit();
    ck_assert_int_eq(ozma_writer_begin(writer, &info, NULL), OZMA_OK);
    for (int i = 0; i < 30; i++) {
        char text[2048] = "";
        ck_assert_int_eq(ozma_writer_add(writer, &hit, NULL), OZMA_OK);
        ck_assert_int_gt(read(ends[0], text, sizeof text - 1), 0);
        ck_assert_uint_eq(count_of(text, "tone"), 1);
    }
    ozma_writer_discard(writer);
    close(ends[0]);
    close(ends[1]);
}

START_TEST(a_failed_write_fails_the_commit)
{
    ozma_writer *writer = open_writer("/dev/full", ozma_result_format_name((size_t)_i), 1);
    ozma_info info = example_info();
    ozma_hit hit = example_hit();
    ozma_writer_describe_search(writer, &steady_search);
    ozma_writer_begin(writer, &info, NULL);
    ozma_writer_add(writer, &hit, NULL);
    ozma_writer_end(writer, NULL);
    ozma_error error;
    ck_assert_int_eq(ozma_writer_commit(writer, &error), OZMA_ERROR_OUTPUT);
    ck_assert_str_eq(error.message, "/dev/full: cannot write: No space left on device");
}

START_TEST(calls_out_of_order_leave_no_file)
{
    const char *path = test_temp_path("misused");
    ozma_hit hit = example_hit();
    ozma_writer *writer = open_writer(path, "csv", 1);
    ck_assert_int_eq(ozma_writer_add(writer, &hit, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_eq(ozma_writer_commit(writer, NULL), OZMA_ERROR_USAGE);

    ozma_info info = example_info();
    writer = open_writer(path, "sigmf", 1);
    write_recording(writer, "a.wav");
    ck_assert_int_eq(ozma_writer_begin(writer, &info, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_eq(ozma_writer_commit(writer, NULL), OZMA_ERROR_USAGE);
    ck_assert_int_ne(access(path, F_OK), 0);
}

START_TEST(stats_sum_bytes_and_keep_the_peak)
{
    const char *path = test_temp_path("stats.json");
    ozma_stats *stats = NULL;
    ck_assert_int_eq(ozma_stats_open(path, &stats, NULL), OZMA_OK);
    ozma_stats_add(stats, &(ozma_summary){.bytes_to_device = 1ULL << 34, .peak_device_bytes = 9});
    ozma_stats_add(stats, &(ozma_summary){.bytes_to_device = 1, .peak_device_bytes = 7});
    ozma_device_info device = {.id = "cpu", .name = "Z80"};
    ck_assert_int_eq(ozma_stats_commit(stats, &device, 2.03125, NULL), OZMA_OK);
    const char *text = read_text(path);
    ck_assert_uint_eq(count_of(text, "\"bytes_to_device\": 17179869185,"), 1);
    ck_assert_uint_eq(count_of(text, "\"peak_device_bytes\": 9,"), 1);
    ck_assert_uint_eq(count_of(text, "\"seconds\": 2.031250,"), 1);
}

Suite *writer_suite(void)
{
    /* The last format holds no hits, and is tested with work units. */
    int formats = 0;
    while (strcmp(ozma_result_format_name((size_t)formats), "sah") != 0)
        formats++;
    Suite *suite = suite_create("writer");
    TCase *tests = test_case(suite, "writer");
    tcase_add_loop_test(tests, the_extension_picks_the_format_and_the_file_appears_on_commit, 0,
                        OZ_COUNT(extensions));
    tcase_add_loop_test(tests, several_recordings_share_one_result, 0, OZ_COUNT(streaming_formats));
    tcase_add_loop_test(tests, a_streams_hits_arrive_one_by_one, 0, OZ_COUNT(streaming_formats));
    tcase_add_loop_test(tests, a_failed_write_fails_the_commit, 0, formats);
    tcase_add_test(tests, calls_out_of_order_leave_no_file);
    tcase_add_test(tests, stats_sum_bytes_and_keep_the_peak);
    return suite;
}
