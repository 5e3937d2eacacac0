#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/progress.h"
#include "cli/shared_options.h"

#define DEFAULT_SECONDS 4.0
#define DEFAULT_RIPPLE_CYCLES 8
#define UNSET_SAMPLES UINT64_MAX

/* One key of a list such as "offset=1k,db=20". Its value is a double. */
typedef struct {
    const char *name;
    cli_parser *parse;
    size_t offset;
} field;

typedef struct {
    const field *fields; /* ends with {0} */
    void *values;
    const char *expected;
} field_list;

typedef struct {
    ozma_signal signal;
    double freq_hz; /* in place of the offset, until the centre is known */
} signal_request;

typedef struct {
    signal_request *items;
    size_t count;
} signal_requests;

typedef struct {
    ozma_simulation_options options;
    const char *output, *type;
    double duration_s;
    signal_requests signals;
} settings;

static const char *parse_field(const char *text, void *value)
{
    const field_list *list = value;
    size_t length = strcspn(text, "=");
    for (const field *key = list->fields; key->name && text[length] == '='; key++)
        if (strlen(key->name) == length && strncmp(text, key->name, length) == 0)
            return key->parse(text + length + 1, (char *)list->values + key->offset);
    return list->expected;
}

static const char *parse_signal(const char *text, ozma_kind kind, signal_requests *signals)
{
    static const field fields[] = {
        {"width", cli_frequency, offsetof(signal_request, signal.width_hz)}, /* of bursts only */
        {"freq", cli_frequency, offsetof(signal_request, freq_hz)},
        {"offset", cli_frequency, offsetof(signal_request, signal.offset_hz)},
        {"db", cli_number, offsetof(signal_request, signal.strength_db)},
        {"drift", cli_number, offsetof(signal_request, signal.drift_hz_s)},
        {"start", cli_seconds, offsetof(signal_request, signal.start_s)},
        {"duration", cli_seconds, offsetof(signal_request, signal.duration_s)},
        {0}};
    bool is_burst = kind == OZMA_SPIKE;
    signal_request request = {.freq_hz = NAN};
    ozma_signal *signal = &request.signal;
    ozma_signal_init(signal, kind, NAN, NAN);
    field_list list = {is_burst ? fields : fields + 1, &request,
                       is_burst ? "offset=HZ (or freq=HZ),width=HZ,db=DB,start=S,duration=S"
                                : "offset=HZ (or freq=HZ),db=DB[,start=S][,duration=S]"};
    const char *expected = cli_each_item(text, parse_field, &list);
    if (expected)
        return expected;
    if (!isnan(request.freq_hz) == !isnan(signal->offset_hz) || isnan(signal->strength_db) ||
        (is_burst && (isnan(signal->width_hz) || isnan(signal->duration_s))))
        return list.expected;

    signal_request *items = realloc(signals->items, (signals->count + 1) * sizeof *items);
    if (!items)
        return "no more signals than memory holds";
    items[signals->count++] = request;
    signals->items = items;
    return NULL;
}

static const char *parse_tone(const char *text, void *value)
{
    return parse_signal(text, OZMA_TONE, value);
}

static const char *parse_burst(const char *text, void *value)
{
    return parse_signal(text, OZMA_SPIKE, value);
}

static const char *parse_bandpass(const char *text, void *value)
{
    static const field fields[] = {{"fall", cli_number, offsetof(ozma_bandpass, fall_db)},
                                   {"ripple", cli_number, offsetof(ozma_bandpass, ripple)},
                                   {"cycles", cli_number, offsetof(ozma_bandpass, cycles)},
                                   {0}};
    *(ozma_bandpass *)value = (ozma_bandpass){.cycles = DEFAULT_RIPPLE_CYCLES};
    field_list list = {fields, value, "any of fall=DB,ripple=DEPTH,cycles=N"};
    return cli_each_item(text, parse_field, &list);
}

static void add_demonstration(settings *given)
{
    static const char tone[] = "offset=5k,db=20";
    static const char burst[] = "offset=-9k,width=2k,db=10,start=1.5,duration=0.25";
    if (!parse_tone(tone, &given->signals) && !parse_burst(burst, &given->signals))
        cli_note("a demonstration: --tone %s --burst %s", tone, burst);
}

static bool on_progress(void *context, uint64_t done, uint64_t total)
{
    cli_progress_update(context, done, total);
    return cli_interrupted() == CLI_NOT_INTERRUPTED;
}

static int write_recording(ozma_simulation_options options, const char *path)
{
    cli_progress progress;
    options.warnings = cli_warnings;
    options.on_progress = on_progress;
    options.context = &progress;

    ozma_error error;
    ozma_simulation *simulation;
    ozma_status status = ozma_simulation_create(&options, &simulation, &error);
    if (status == OZMA_OK) {
        /* Into a pipe, the reader shows its own progress. */
        progress = cli_progress_start(ozma_simulation_info(simulation), strcmp(path, "-") == 0);
        cli_catch_interrupts();
        status = ozma_simulation_write(simulation, path, &error);
        cli_exit_if_aborted();
    }
    ozma_simulation_destroy(simulation);
    if (status != OZMA_OK)
        return cli_report(&error);
    cli_note("%s: %.6g s of %s at %.15g Hz, with %zu signal%s",
             strcmp(path, "-") == 0 ? "standard output" : path,
             (double)options.samples / options.rate_hz, ozma_sample_type_name(options.type),
             options.rate_hz, options.signal_count, options.signal_count == 1 ? "" : "s");
    return CLI_DONE;
}

static int simulate(const settings *given)
{
    if (!given->output)
        return cli_usage_error(&cli_simulate, "name a file with -o, or standard output with -o -");
    if (strcmp(given->output, "-") == 0 && isatty(STDOUT_FILENO))
        return cli_usage_error(&cli_simulate, "standard output is a terminal: redirect it");
    ozma_simulation_options options = given->options;
    if (options.samples != UNSET_SAMPLES && !isnan(given->duration_s))
        return cli_usage_error(&cli_simulate, "give --duration or --samples, not both");
    if (options.samples == UNSET_SAMPLES) {
        double seconds = isnan(given->duration_s) ? DEFAULT_SECONDS : given->duration_s;
        options.samples = (uint64_t)fmin(round(seconds * options.rate_hz), 0x1p63);
    }
    if (given->type)
        ozma_parse_sample_type(given->type, &options.type);
    else
        ozma_sample_type_of_path(given->output, &options.type);

    ozma_signal *signals = calloc(given->signals.count + 1, sizeof *signals);
    if (!signals)
        return cli_fail("out of memory");
    double center_hz = options.type.is_complex && !isnan(options.center_hz) ? options.center_hz : 0;
    for (size_t i = 0; i < given->signals.count; i++) {
        const signal_request *request = &given->signals.items[i];
        signals[i] = request->signal;
        if (!isnan(request->freq_hz))
            signals[i].offset_hz = request->freq_hz - center_hz;
    }
    options.signals = signals;
    options.signal_count = given->signals.count;
    int status = write_recording(options, given->output);
    free(signals);
    return status;
}

static int run(int argc, char **argv)
{
    settings given = {.duration_s = NAN};
    ozma_simulation_options_init(&given.options);
    given.options.samples = UNSET_SAMPLES;
    /* "-o FILE", or "--output=FILE". */
    bool only_output =
        argc == 1 ||
        (argc == 2 && (strcmp(argv[0], "-o") == 0 || strcmp(argv[0], "--output") == 0));
    int status;
    if (cli_parse_options(&cli_simulate, &argc, argv, &given, &status)) {
        if (only_output && given.output)
            add_demonstration(&given);
        status = simulate(&given);
    }
    free(given.signals.items);
    return status;
}

#define AT(member) offsetof(settings, member)

static const cli_option recording_options[] = {
    {"output", "FILE", cli_text, AT(output),
     ".wav, .sigmf-meta, .sigmf or headerless, such as .cu8; - for standard output", 'o'},
    {"type", "TYPE", cli_sample_type, AT(type),
     "any SigMF type (default: as the extension says, else ci16_le)", 0},
    {"rate", "HZ", cli_rate, AT(options.rate_hz), "samples a second (default 48k)", 0},
    {"center", "HZ", cli_frequency, AT(options.center_hz), "the centre frequency", 0},
    {"start", "TIME", cli_date, AT(options.start_mjd), "the time of the first sample", 0},
    {"duration", "S", cli_seconds, AT(duration_s), "the length (default 4 s)", 0},
    {"samples", "N", cli_count, AT(options.samples), "the length in samples: 1M, 2^30", 0},
    {"threads", "N", cli_threads, AT(options.threads), "threads to use (default: all)", 0},
    {0}};

static const cli_option content_options[] = {
    {"tone", "KEYS", parse_tone, AT(signals),
     "offset=HZ,db=DB[,drift=HZ_PER_S][,start=S][,duration=S]", 0},
    {"burst", "KEYS", parse_burst, AT(signals), "offset=HZ,width=HZ,db=DB,start=S,duration=S", 0},
    {"bandpass", "KEYS", parse_bandpass, AT(options.bandpass),
     "fall=DB at the edges, ripple=DEPTH, cycles=N across the band (default 8)", 0},
    {"level", "DB", cli_number, AT(options.level_db),
     "of the noise, against full scale (default -18, or lower so that nothing clips)", 0},
    {"seed", "N", cli_count, AT(options.seed), "the same seed gives the same bytes (default 1)", 0},
    {0}};

static const cli_group groups[] = {
    {"The recording", recording_options, 0}, {"Its content", content_options, 0}, {0}};

const cli_command cli_simulate = {
    .name = "simulate",
    .summary = "make a test recording",
    .description =
        "Writes Gaussian noise, with any number of tones and bursts. A signal's db is its\n"
        "power over that of the noise in its width, which for a tone is taken as 1 Hz.\n"
        "Its offset is from the centre; freq=HZ gives the frequency itself instead.\n"
        "With no option but -o, writes a demonstration with one tone and one burst.",
    .groups = groups,
    .examples = "  ozma simulate -o demo.wav\n"
                "  ozma simulate --rate 1M --center 1.4G --tone freq=1400.4M,db=9 -o t.sigmf-meta\n"
                "  ozma simulate --burst offset=3k,width=500,db=8,start=1,duration=200ms -o b.wav\n"
                "  ozma simulate --samples 2^28 --bandpass fall=10,ripple=0.3 -o noise.cs8\n",
    .run = run};
