#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "simulate/helpers.h"

/* Runs a line of shell in the temporary folder, where `ozma` is the program under test. */
static int run_shell(const char *line)
{
    char command[2048];
    snprintf(command, sizeof command,
             "ozma() { \"$OZMA_PROGRAM\" \"$@\"; }; cd '%s' && { %s; } 2>messages",
             test_temp_path("."), line);
    int status = system(command);
    ck_assert(WIFEXITED(status));
    return WEXITSTATUS(status);
}

START_TEST(options_reach_the_library)
{
    ck_assert_int_eq(
        run_shell("ozma simulate --rate 100k --center 1420M --duration 300ms --seed 9 "
                  "--tone freq=1420.01M,db=30,drift=-40,start=0.1,duration=50ms --level -20 "
                  "--burst offset=-20k,width=5k,db=6,start=0.2,duration=0.01 "
                  "--bandpass fall=3,ripple=0.2 --threads 3 --type cu8 -o - >piped"),
        0);
    const ozma_signal signals[] = {{OZMA_TONE, 10000, NAN, 0.1, 0.05, 30, -40},
                                   {OZMA_SPIKE, -20000, 5000, 0.2, 0.01, 6, 0}};
    ozma_simulation_options options = options_for("cu8", 30000);
    options.rate_hz = 1e5;
    options.seed = 9;
    options.level_db = -20;
    options.bandpass = (ozma_bandpass){3, 0.2, 8};
    options.signals = signals;
    options.signal_count = 2;
    size_t bytes;
    unsigned char *got = read_whole_file(test_temp_path("piped"), &bytes);
    unsigned char *wanted = simulate_bytes(&options, 0, 30000);
    ck_assert_uint_eq(bytes, 60000);
    ck_assert(memcmp(got, wanted, bytes) == 0);
    free(got);
    free(wanted);
}

START_TEST(the_extension_picks_the_type)
{
    ck_assert_int_eq(run_shell("ozma simulate --samples 999 -o named.cs8 && "
                               "ozma simulate --samples 999 --type ci8 -o - | cmp - named.cs8"),
                     0);
}

START_TEST(only_a_bare_command_adds_signals)
{
    ck_assert_int_eq(run_shell("ozma simulate -o demo.sigmf-meta && grep -q tone demo.sigmf-meta "
                               "&& grep -q burst demo.sigmf-meta"),
                     0);
    ck_assert_int_eq(run_shell("ozma simulate --seed 1 -o bare.sigmf-meta && "
                               "! grep -q label bare.sigmf-meta"),
                     0);
}

static const struct {
    const char *arguments;
    int status;
    const char *complaint;
} mistakes[] = {
    {"", 2, "-o"},
    {"-o no.wav --duration 1 --samples 5", 2, "not both"},
    {"-o no.wav --samples 0", 2, "length"},
    {"-o no.wav --duration 1e300", 2, "length"},
    {"-o no.wav --tone 1k", 2, "db=DB"},
    {"-o no.wav --tone offset=1k", 2, "db=DB"},
    {"-o no.wav --tone offset=1k,freq=1k,db=3", 2, "db=DB"},
    {"-o no.wav --tone offset=1k,db=3,width=5", 2, "db=DB"},
    {"-o no.wav --tone freq=1k,db=3 --center 100M", 2, "does not fit the band"},
    {"-o no.wav --burst offset=1k,db=3,duration=1", 2, "width=HZ"},
    {"-o no.wav --bandpass ripple=30", 2, "0 to 0.9"},
    {"-o no.wav --bandpass ripple=0.3,cycles=2.5", 2, "whole number"},
    {"-o no.wav --bandpass fall=-10", 2, "0 to 60"},
    {"-o no.wav --level 100", 2, "level"},
    {"-o missing/no.wav", 1, "missing/no.wav"},
    {"-o - >/dev/full", 1, "No space"},
};

START_TEST(a_mistake_is_explained)
{
    char line[256];
    snprintf(line, sizeof line, "ozma simulate %s", mistakes[_i].arguments);
    ck_assert_int_eq(run_shell(line), mistakes[_i].status);
    size_t bytes;
    char *messages = (char *)read_whole_file(test_temp_path("messages"), &bytes);
    ck_assert_msg(strstr(messages, mistakes[_i].complaint), "%s", messages);
    ck_assert_int_ne(access(test_temp_path("no.wav"), F_OK), 0);
    free(messages);
}

/* So a seed means the same on every machine, and in every release. */
START_TEST(the_samples_in_data_come_from_their_recorded_commands)
{
    ck_assert_int_eq(
        run_shell("mkdir made && cd made && data=$OZMA_SOURCE_DIR/data && "
                  "eval \"$(sed -n '/^ozma simulate/,/[^\\\\]$/p' \"$data/README.md\")\" && "
                  "cmp tone-burst.wav \"$data/tone-burst.wav\" && "
                  "cmp weak-tones.sigmf-data \"$data/weak-tones.sigmf-data\""),
        0);
}

Suite *command_suite(void)
{
    Suite *suite = suite_create("command");
    TCase *tcase = test_case(suite, "command");
    tcase_add_test(tcase, options_reach_the_library);
    tcase_add_test(tcase, the_extension_picks_the_type);
    tcase_add_test(tcase, only_a_bare_command_adds_signals);
    tcase_add_loop_test(tcase, a_mistake_is_explained, 0, sizeof mistakes / sizeof *mistakes);
    tcase_add_test(tcase, the_samples_in_data_come_from_their_recorded_commands);
    return suite;
}
