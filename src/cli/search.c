#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "cli/commands.h"
#include "cli/interrupt.h"
#include "cli/messages.h"
#include "cli/overwrite.h"
#include "cli/progress.h"
#include "cli/report.h"
#include "cli/search_options.h"
#include "cli/shared_options.h"
#include "cli/unit.h"
#include "cli/units.h"

typedef struct settings {
    cli_search_settings search;
    ozma_open_options input;
    ozma_device_options device;
    ozma_writer_options output;
    const char *stats_path;
    bool quiet;
} settings;

/* What the files of one command share. */
typedef struct job {
    settings chosen;
    double started;
    ozma_band *mask;
    ozma_writer *writer;
    ozma_stats *stats;
    ozma_device *device;
    cli_progress progress;
    uint64_t hits;
    ozma_error write_error;
    bool cannot_go_on; /* the device or the output failed */
} job;

static bool on_hit(void *context, const ozma_hit *hit)
{
    job *work = context;
    cli_erase_status();
    return ozma_writer_add(work->writer, hit, &work->write_error) == OZMA_OK &&
           cli_interrupted() != CLI_ABORT;
}

static bool on_progress(void *context, uint64_t done, uint64_t total)
{
    job *work = context;
    cli_progress_update(&work->progress, done, total);
    return cli_interrupted() != CLI_ABORT;
}

/* Called for the first good file, so that a bad one is reported without waiting for a GPU. */
static int open_device(job *work)
{
    ozma_error error;
    if (ozma_device_open(&work->chosen.device, &work->device, &error) != OZMA_OK) {
        work->cannot_go_on = true;
        return cli_report(&error);
    }
    cli_catch_interrupts(); /* again: some OpenCL drivers install handlers of their own */
    const ozma_device_info *device = ozma_device_describe(work->device);
    if (!work->chosen.quiet)
        cli_note("Device:    %s (%s)", device->id, device->name);
    return CLI_DONE;
}

static int end_recording(job *work, ozma_status status, const ozma_error *error)
{
    cli_erase_status();
    if (status == OZMA_OK && cli_interrupted() != CLI_ABORT &&
        ozma_writer_end(work->writer, &work->write_error) == OZMA_OK)
        return CLI_DONE;

    ozma_writer_abandon(work->writer);
    work->cannot_go_on = work->write_error.status != OZMA_OK;
    if (cli_interrupted() == CLI_ABORT)
        return CLI_FAILED;
    return cli_report(work->cannot_go_on ? &work->write_error : error);
}

static int run_search(job *work, ozma_search *search, ozma_recording *recording)
{
    ozma_error error = {0};
    const ozma_info *info = ozma_recording_info(recording);
    cli_set_stream(cli_is_stream(info) ? recording : NULL);
    ozma_writer_describe_search(work->writer, ozma_search_summary(search));
    ozma_status status = ozma_writer_begin(work->writer, info, &work->write_error);
    if (status == OZMA_OK) {
        work->progress = cli_progress_start(info, work->chosen.quiet);
        status = ozma_search_run(search, recording, &error);
    }
    cli_set_stream(NULL);
    return end_recording(work, status, &error);
}

static int search_recording(job *work, ozma_recording *recording)
{
    const ozma_search_options *options = &work->chosen.search.options;
    const ozma_info *info = ozma_recording_info(recording);
    ozma_search *search = NULL;
    ozma_error error;
    /* The library cannot tell the default window from one that was asked for. */
    if (info->is_spectrogram && work->chosen.search.has_window)
        return cli_usage_error(&cli_search, "%s: --window needs samples, and this is a spectrogram",
                               info->path);
    if (ozma_search_create(work->device, info, options, &search, &error) != OZMA_OK)
        return cli_report(&error);
    if (!work->chosen.quiet)
        cli_report_plan(info, options, ozma_search_summary(search));

    int status = run_search(work, search, recording);
    if (status == CLI_DONE) {
        const ozma_summary *summary = ozma_search_summary(search);
        work->hits += summary->hits;
        if (work->stats)
            ozma_stats_add(work->stats, summary);
        if (work->chosen.quiet)
            cli_warn_of_left_out(info, summary);
        else
            cli_report_totals(info, summary);
    }
    ozma_search_destroy(search);
    return status;
}

static ozma_status run_analysis(job *work, ozma_analysis *analysis, const ozma_info *info,
                                ozma_error *error)
{
    if (!work->chosen.quiet)
        cli_report_unit_plan(info);
    work->progress = cli_progress_start(info, work->chosen.quiet);
    ozma_status status = ozma_analysis_run(analysis, on_progress, work, error);
    cli_erase_status();
    if (status != OZMA_OK)
        return status;
    return ozma_writer_add_result(work->writer, ozma_analysis_result(analysis), &work->write_error);
}

static int search_unit(job *work, const ozma_info *info)
{
    ozma_analysis *analysis = NULL;
    ozma_error error = {0};
    cli_warn_of_unused_settings(info, &work->chosen.search);
    if (ozma_analysis_create(work->device, info->unit, &analysis, &error) != OZMA_OK)
        return cli_report(&error);
    ozma_status outcome = ozma_writer_begin(work->writer, info, &work->write_error);
    if (outcome == OZMA_OK)
        outcome = run_analysis(work, analysis, info, &error);
    int status = end_recording(work, outcome, &error);
    if (status == CLI_DONE) {
        work->hits += ozma_analysis_summary(analysis)->hits;
        if (work->stats)
            ozma_stats_add(work->stats, ozma_analysis_summary(analysis));
        cli_report_unit_totals(info, analysis, work->chosen.quiet);
    }
    ozma_analysis_destroy(analysis);
    return status;
}

static int refuse_output(const char *output, const char *input)
{
    return cli_usage_error(&cli_search,
                           "%s: writing here would destroy the input %s; choose another name",
                           strcmp(output, "-") == 0 ? "standard output" : output, input);
}

/* Only an open recording knows the files that its metadata names. */
static int check_recording(job *work, const ozma_recording *recording)
{
    const char *outputs[] = {work->chosen.output.path, work->chosen.stats_path};
    for (int i = 0; i < 2; i++) {
        if (outputs[i] && ozma_recording_reads_from(recording, outputs[i])) {
            work->cannot_go_on = true;
            return refuse_output(outputs[i], ozma_recording_info(recording)->path);
        }
    }
    return CLI_DONE;
}

static int search_file(job *work, const char *path)
{
    ozma_recording *recording = NULL;
    ozma_error error;
    if (ozma_recording_open(path, &work->chosen.input, &recording, &error) != OZMA_OK)
        return cli_report(&error);
    int status = check_recording(work, recording);
    if (status == CLI_DONE && !work->device)
        status = open_device(work);
    const ozma_info *info = ozma_recording_info(recording);
    if (status == CLI_DONE)
        status = info->unit ? search_unit(work, info) : search_recording(work, recording);
    ozma_recording_close(recording);
    return status;
}

static int check_output(const settings *chosen, const char *output, int count, char **files)
{
    for (int i = 0; output && i <= count; i++) {
        const char *input = i < count ? files[i] : chosen->search.mask_path;
        if (input && cli_would_destroy(output, input))
            return refuse_output(output, input);
    }
    return CLI_DONE;
}

static int check_usage(const settings *chosen, int count, char **files)
{
    if (chosen->search.has_false_alarms && !isnan(chosen->search.options.snr))
        return cli_usage_error(&cli_search, "give either --false-alarms or --snr, not both");
    const char *mask_path = chosen->search.mask_path;
    int from_standard_input = mask_path && strcmp(mask_path, "-") == 0;
    for (int i = 0; i < count; i++)
        from_standard_input += strcmp(files[i], "-") == 0;
    if (from_standard_input > 1)
        return cli_usage_error(&cli_search, "standard input (-) can be read only once");
    if (chosen->stats_path && cli_outputs_collide(chosen->output.path, chosen->stats_path))
        return cli_usage_error(&cli_search, "%s: the hits and --stats need a file each",
                               chosen->stats_path);
    int status = check_output(chosen, chosen->output.path, count, files);
    return status == CLI_DONE ? check_output(chosen, chosen->stats_path, count, files) : status;
}

static int open_job(job *work)
{
    settings *chosen = &work->chosen;
    ozma_search_options *options = &chosen->search.options;
    const char *mask_path = chosen->search.mask_path;
    ozma_error error;
    chosen->output.warnings = cli_warnings;
    ozma_status status = ozma_writer_open(&chosen->output, &work->writer, &error);
    if (status == OZMA_OK && chosen->stats_path)
        status = ozma_stats_open(chosen->stats_path, &work->stats, &error);
    if (status == OZMA_OK && mask_path)
        status = ozma_read_bands(mask_path, &work->mask, &options->mask_count, &error);
    options->mask = work->mask;
    options->on_hit = on_hit;
    options->on_progress = on_progress;
    options->context = work;
    options->warnings = chosen->input.warnings = chosen->device.warnings = cli_warnings;
    chosen->device.time_stages = chosen->stats_path != NULL;
    return status == OZMA_OK ? CLI_DONE : cli_report(&error);
}

static int commit_job(job *work)
{
    ozma_error error;
    ozma_status status = ozma_writer_commit(work->writer, &error);
    work->writer = NULL;
    const char *path = work->chosen.output.path;
    if (status == OZMA_OK && !work->chosen.quiet && strcmp(path, "-") != 0)
        cli_note("Written:   %s", path);
    if (status == OZMA_OK && work->stats) {
        ozma_device_info device = *ozma_device_describe(work->device);
        ozma_device_close(work->device); /* first, because it is part of the time taken */
        work->device = NULL;
        status = ozma_stats_commit(work->stats, &device, cli_now() - work->started, &error);
        work->stats = NULL;
    }
    return status == OZMA_OK ? CLI_DONE : cli_report(&error);
}

static void close_job(job *work)
{
    ozma_writer_discard(work->writer);
    ozma_stats_discard(work->stats);
    cli_exit_if_aborted();
    ozma_device_close(work->device);
    free(work->mask);
}

static int search_files(job *work, int count, char **files)
{
    cli_tally tally = {0};
    for (int i = 0; i < count && !work->cannot_go_on && cli_interrupted() != CLI_ABORT; i++) {
        if (cli_interrupted() == CLI_END_STREAM)
            cli_tally_add(&tally, cli_fail("%s: not searched, after Ctrl-C", files[i]));
        else
            cli_tally_add(&tally, search_file(work, files[i]));
    }
    /* A run that searched nothing leaves an older result as it was. */
    if (tally.done == 0 || work->cannot_go_on || cli_interrupted() == CLI_ABORT)
        return cli_tally_status(&tally);
    if (count > 1 && !work->chosen.quiet)
        cli_note("In all:    %s in %zu of %d files", cli_format_count(work->hits, "hit").text,
                 tally.done, count);
    cli_tally_add(&tally, commit_job(work));
    return cli_tally_status(&tally);
}

static bool is_data_of(const char *data, const char *meta)
{
    const char *extension = strrchr(data, '.');
    if (!extension || strcmp(extension, ".sigmf-data") != 0)
        return false;
    size_t stem = (size_t)(extension - data);
    return strncmp(data, meta, stem) == 0 && strcmp(meta + stem, ".sigmf-meta") == 0;
}

/* A pattern such as "sky*" names both halves of a SigMF recording. Returns the files left. */
static int drop_paired_data(int count, char **files)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        bool is_paired = false;
        for (int j = 0; j < count && !is_paired; j++)
            is_paired = is_data_of(files[i], files[j]);
        if (!is_paired)
            files[kept++] = files[i];
    }
    return kept;
}

/* Whether the names differ at most in the digits of "STEM.0000.raw". */
static bool may_share_sequence(const char *a, const char *b)
{
    const size_t length = strlen(a);
    const size_t tail = strlen("0000.raw");
    return length > tail && strlen(b) == length && strncmp(a, b, length - tail) == 0 &&
           strcasecmp(a + length - 4, ".raw") == 0 && strcasecmp(b + length - 4, ".raw") == 0;
}

/* Likewise it names every file of a GUPPI RAW sequence. Only the recording knows where that ends. A
 * file that fails to open is kept, and reported when its turn comes. */
static int drop_sequels(int count, char **files, const ozma_open_options *options)
{
    for (int i = 0; i < count; i++) {
        ozma_recording *recording = NULL;
        bool was_tried = false;
        int kept = i + 1;
        for (int j = i + 1; j < count; j++) {
            const bool may_share = may_share_sequence(files[i], files[j]);
            if (may_share && !was_tried)
                (void)ozma_recording_open(files[i], options, &recording, NULL);
            was_tried |= may_share;
            if (!may_share || !recording || !ozma_recording_reads_from(recording, files[j]))
                files[kept++] = files[j];
        }
        count = kept;
        ozma_recording_close(recording);
    }
    return count;
}

static int run(int argc, char **argv)
{
    job work = {.started = cli_now()};
    settings *chosen = &work.chosen;
    ozma_search_options_init(&chosen->search.options);
    ozma_open_options_init(&chosen->input);
    ozma_device_options_init(&chosen->device);
    ozma_writer_options_init(&chosen->output);
    int status;
    if (!cli_parse_options(&cli_search, &argc, argv, chosen, &status))
        return status;
    argc = drop_sequels(drop_paired_data(argc, argv), argv, &chosen->input);
    chosen->output.recordings = (size_t)argc;
    status = check_usage(chosen, argc, argv);
    if (status != CLI_DONE)
        return status;

    cli_catch_interrupts();
    status = open_job(&work);
    if (status == CLI_DONE)
        status = search_files(&work, argc, argv);
    close_job(&work);
    return status;
}

static const cli_option output_options[] = {
    {"output", "FILE", cli_text, offsetof(settings, output.path),
     "write the hits here; .csv, .jsonl, .dat, .sigmf-meta, .sah or .txt picks the format", 'o'},
    {"format", "NAME", cli_text, offsetof(settings, output.format),
     "table (the strongest 20; the default), csv, jsonl, dat (turboSETI's), sigmf or sah "
     "(SETI@home's)",
     0},
    {"quiet", NULL, cli_switch, offsetof(settings, quiet),
     "print only results, warnings and errors", 'q'},
    {0},
};

const cli_command cli_search = {
    .name = "search",
    .operands = "FILE...",
    .summary = "find bursts, tones and pulses in recordings",
    .description =
        "Searches samples (WAV, FLAC, SigMF, GUPPI RAW or headerless I/Q) and spectrograms "
        "(filterbank or HDF5) for bursts and for tones, steady or drifting. A SETI@home work unit "
        "gets the analysis that its header asks for. '-' is standard input, "
        "whose hits print as they come until it ends or "
        "you press Ctrl-C.",
    .groups =
        (const cli_group[]){
            {"What to find", cli_detection_options, offsetof(settings, search)},
            {"Where to look", cli_range_options, offsetof(settings, search)},
            {"For files that do not say", cli_input_options, offsetof(settings, input)},
            {"Computing", cli_device_options, offsetof(settings, device)},
            {"Output", output_options, 0},
            {NULL, cli_stats_option, offsetof(settings, stats_path)},
            {0},
        },
    .examples = "  ozma search recording.wav\n"
                "  ozma search scan.h5 --max-drift 10 --snr 8 -o scan.dat\n"
                "  ozma search scan.0000.raw --fmin 8419MHz --fmax 8420MHz\n"
                "  ozma search unit.wu -o result.sah\n"
                "  ozma search night/*.sigmf-meta --fft 4096,1M -o hits.csv\n"
                "  ozma search capture.bin --type ci8 --rate 10M --center 1420.405MHz\n"
                "  ozma search recording.wav --find tone --fmin -20k --fmax 20k --to 2min\n"
                "  rtl_sdr -f 1420.4M -s 2.4M - | ozma search - --type cu8 --rate 2.4M\n",
    .run = run,
};
