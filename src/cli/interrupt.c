#include "cli/interrupt.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum {
    /* timeout(1) and wrapper scripts deliver one signal twice. */
    ECHO_MILLISECONDS = 300,
    /* How long a search may take to notice an abort. */
    GRACE_SECONDS = 1
};

static const ozma_recording *_Atomic current_stream;
static atomic_llong stream_ended_ms;
static atomic_int abort_signal;

static void exit_by_abort_signal(int unused)
{
    (void)unused;
    signal(abort_signal, SIG_DFL);
    raise(abort_signal);
}

static void on_interrupt(int number)
{
    int saved_errno = errno;
    const ozma_recording *stream = current_stream;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    long long now_ms = now.tv_sec * 1000LL + now.tv_nsec / 1000000;
    bool is_echo =
        number == SIGINT && stream_ended_ms && now_ms - stream_ended_ms < ECHO_MILLISECONDS;

    if (number == SIGINT && stream && !stream_ended_ms) {
        stream_ended_ms = now_ms;
    } else if (!is_echo && !abort_signal) {
        abort_signal = number;
        signal(SIGALRM, exit_by_abort_signal);
        alarm(GRACE_SECONDS);
    }
    if (stream)
        ozma_recording_end_stream(stream);
    errno = saved_errno;
}

void cli_catch_interrupts(void)
{
    struct sigaction action = {.sa_handler = on_interrupt, .sa_flags = SA_RESTART};
    sigemptyset(&action.sa_mask);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
}

void cli_set_stream(const ozma_recording *stream)
{
    current_stream = stream;
}

cli_interrupt cli_interrupted(void)
{
    if (abort_signal)
        return CLI_ABORT;
    return stream_ended_ms ? CLI_END_STREAM : CLI_NOT_INTERRUPTED;
}

void cli_exit_if_aborted(void)
{
    if (abort_signal)
        exit_by_abort_signal(0);
}
