#include <fcntl.h>
#include <sys/stat.h>

#include "input/fixture.h"

static const char *save_noise(const char *name)
{
    put(noise, NOISE_BYTES);
    return save(name);
}

START_TEST(the_name_or_the_options_describe_the_samples)
{
    const char *path = save_noise("g001_433.92M_250k.cu8");
    const ozma_info *info = open_ok(path);
    ck_assert_str_eq(info->format, "raw");
    ck_assert_str_eq(info->path, path);
    ck_assert(info->rate_hz == 250000 && info->center_hz == 433920000);
    ck_assert(oz_recording_has_random_access(recording));
    expect_layout("cu8", 1);
    expect_samples(noise, NOISE_BYTES);
    expect_warning(NULL);

    options.type = "rf64_be";
    options.rate_hz = 1674.107;
    ck_assert_double_eq(open_ok(path)->rate_hz, 1674.107);
    expect_layout("rf64_be", 1);
    expect_samples(noise, NOISE_BYTES);
}
END_TEST

START_TEST(what_is_missing_is_asked_for)
{
    expect_refusal(save_noise("a.cu8"), OZMA_ERROR_USAGE, "add --rate");
    expect_refusal(save_noise("a.raw"), OZMA_ERROR_USAGE, "add --type");
    expect_refusal(save_noise("a.bin"), OZMA_ERROR_USAGE, "and --rate");
    expect_refusal(save_noise("hackrf.wav"), OZMA_ERROR_USAGE, "no WAV header; add --type");
    expect_refusal(save_noise("alone.sigmf-data"), OZMA_ERROR_USAGE, "no .sigmf-meta");
    options.rate_optional = true;
    expect_near(open_ok(save_noise("a.cu8"))->rate_hz, NAN, 0);

    options.rate_hz = 0;
    expect_refusal(save_noise("a.cu8"), OZMA_ERROR_USAGE, "--rate");
    options.type = "ci12";
    expect_refusal(save_noise("a.cu8"), OZMA_ERROR_USAGE, "--type ci12");
}
END_TEST

START_TEST(other_files_are_refused_whatever_they_are_called)
{
    static const struct {
        const char *start;
        size_t bytes;
        const char *words;
    } kinds[] = {{"\x0c\0\0\0HEADER_START", 16, "filterbank"},
                 {"\x89HDF\r\n\x1a\n", 8, "HDF5"},
                 {"\x1f\x8b\x08", 3, "gzip"},
                 {"PK\3\4", 4, "zip"},
                 {"RIFF\1\1\1\1AVI ", 12, "RIFF"},
                 {"{\"signal_classification\": \"noise\"}\n", 35, "starts with text"}};
    options.type = "cu8";
    options.rate_hz = 1;
    for (size_t i = 0; i < OZ_COUNT(kinds); i++) {
        put(kinds[i].start, kinds[i].bytes);
        expect_refusal(save_noise("a.cu8"), OZMA_ERROR_INPUT, kinds[i].words);
    }
    char cards[161];
    snprintf(cards, sizeof cards, "%-80s%-80s", "BACKEND = 'GUPPI   '", "NBITS   = 8");
    put_text(cards);
    expect_refusal(save_noise("guppi.0000.raw"), OZMA_ERROR_INPUT, "GUPPI");
    put_text("<html>Not found, d\xc3\xa9sol\xc3\xa9</html>");
    expect_refusal(save("a.cu8"), OZMA_ERROR_INPUT, "is text");
    put("\xff\xfe"
        "1\0,\0"
        "2\0\n\0",
        10);
    expect_refusal(save("a.cu8"), OZMA_ERROR_INPUT, "is text");
    expect_refusal(save("a.cu8"), OZMA_ERROR_INPUT, "empty");
    expect_refusal(save_to_pipe(), OZMA_ERROR_INPUT, "no data");
    put(noise, 1);
    expect_refusal(save("a.cu8"), OZMA_ERROR_INPUT, "no samples");
    expect_refusal(test_temp_path(""), OZMA_ERROR_INPUT, "directory");
    expect_refusal(test_temp_path("absent.cu8"), OZMA_ERROR_INPUT, "No such file");
}
END_TEST

START_TEST(samples_are_not_mistaken_for_other_files)
{
    options.rate_hz = 1;
    /* A quiet receiver with an offset gives only printable bytes. */
    for (size_t i = 0; i < NOISE_BYTES; i++)
        noise[i] = (uint8_t)(120 + noise[i] % 7);
    open_ok(save_noise("quiet.cu8"));
    expect_samples(noise, NOISE_BYTES);
    memcpy(noise, (uint8_t[]){0xff, 0xfb, 0x90, 0x64}, 4); /* an MPEG frame's header */
    open_ok(save_noise("loud.cu8"));
    expect_samples(noise, NOISE_BYTES);
}
END_TEST

START_TEST(a_partial_frame_is_warned_of)
{
    options.type = "cf32";
    options.rate_hz = 1;
    put(noise, 8005);
    open_ok(save_or_pipe("a.bin", _i));
    expect_samples(noise, 8000);
    expect_warning("5 of its 8 bytes");
}
END_TEST

START_TEST(a_file_that_shrinks_is_an_error)
{
    const char *path = save_noise("250k.cu8");
    open_ok(path);
    ck_assert_int_eq(truncate(path, 10000), 0);
    expect_read_failure("became shorter");
}
END_TEST

static void expect_arrival(size_t offset, size_t bytes)
{
    uint8_t found[4096];
    size_t count;
    ck_assert_int_eq(oz_recording_read(recording, found, sizeof found, &count, &error), OZMA_OK);
    ck_assert_uint_eq(count, bytes);
    ck_assert_mem_eq(found, noise + offset, bytes);
}

/* The writer is this thread, so a read that waited for more would never return. */
START_TEST(a_stream_gives_what_has_arrived)
{
    const char *fifo = test_temp_path("fifo");
    unlink(fifo);
    ck_assert_int_eq(mkfifo(fifo, 0600), 0);
    int writer = open(fifo, O_RDWR);
    int reader = open(fifo, O_RDONLY | O_NONBLOCK);
    dup2(reader, STDIN_FILENO);
    close(reader);
    options.type = "ci16_le";
    options.rate_hz = 2.4e6;
    ck_assert_int_eq(write(writer, noise, 102), 102);
    const char *paths[] = {fifo, "-", "/dev/stdin"};
    ck_assert_uint_eq(open_ok(paths[_i])->samples, OZMA_UNKNOWN_LENGTH);
    ck_assert(!oz_recording_has_random_access(recording));
    expect_arrival(0, 100);
    ck_assert_int_eq(write(writer, noise + 102, 6), 6);
    expect_arrival(100, 8);
    close(writer);
    expect_arrival(108, 0);
    expect_warning(NULL);
}
END_TEST

Suite *raw_suite(void)
{
    Suite *suite = suite_create("raw");
    TCase *tcase = input_case(suite, "raw");
    tcase_add_test(tcase, the_name_or_the_options_describe_the_samples);
    tcase_add_test(tcase, what_is_missing_is_asked_for);
    tcase_add_test(tcase, other_files_are_refused_whatever_they_are_called);
    tcase_add_test(tcase, samples_are_not_mistaken_for_other_files);
    tcase_add_loop_test(tcase, a_partial_frame_is_warned_of, 0, 2);
    tcase_add_test(tcase, a_file_that_shrinks_is_an_error);
    tcase_add_loop_test(tcase, a_stream_gives_what_has_arrived, 0, 3);
    return suite;
}
