/* GUPPI RAW: each block holds a stretch of every coarse channel, one channel after another. Here
 * the stretches of a channel are joined, and values of 2 and 4 bits are widened. */
#include <inttypes.h>
#include <string.h>

#include "core/numbers.h"
#include "core/sample.h"
#include "input/guppi_scan.h"

/* The outer 2-bit level is 3.335875 times the inner one, which these integers keep exactly. */
#define INNER_LEVEL 8000
#define OUTER_LEVEL 26687
#define MOST_GROWTH 8

typedef struct {
    oz_guppi_scan scan;
    size_t growth; /* the bytes that a stored byte becomes */
    uint8_t two_bit_values[256][MOST_GROWTH];
    uint64_t next_frame;
} guppi;

static bool guppi_probe(const ozma_recording *recording, const oz_head *head)
{
    static const oz_magic fits = OZ_MAGIC(0, "SIMPLE  =");
    (void)recording;
    return head->count >= 2 * OZ_CARD_BYTES && oz_guppi_is_card(head->bytes) &&
           oz_guppi_is_card(head->bytes + OZ_CARD_BYTES) && head->bytes[9] == ' ' &&
           !oz_head_has(head, &fits);
}

static void tabulate_two_bits(guppi *file)
{
    static const int16_t levels[] = {OUTER_LEVEL, INNER_LEVEL, -INNER_LEVEL, -OUTER_LEVEL};
    for (size_t byte = 0; byte < 256; byte++) {
        for (size_t i = 0; i < 4; i++) {
            uint16_t level = (uint16_t)levels[byte >> (6 - 2 * i) & 3];
            file->two_bit_values[byte][2 * i] = (uint8_t)level;
            file->two_bit_values[byte][2 * i + 1] = (uint8_t)(level >> 8);
        }
    }
}

static ozma_status guppi_open(ozma_recording *recording, const oz_head *head, ozma_error *error)
{
    (void)head;
    ozma_info *info = &recording->info;
    info->format = "guppi";
    guppi *file = recording->state = calloc(1, sizeof *file);
    if (!file)
        return oz_out_of_memory(error);
    ozma_status status = oz_recording_require_file(recording, error);
    if (status == OZMA_OK)
        status = oz_guppi_scan_open(recording, &file->scan, error);
    if (status != OZMA_OK)
        return status;
    if (info->samples == 0 && !recording->options.rate_optional)
        return oz_refuse(recording, error, "holds no whole block of %" PRIu64 " bytes",
                         file->scan.layout.block_bytes);
    unsigned bits = file->scan.layout.bits;
    info->type =
        (ozma_sample_type){bits == 2 || bits == 16 ? OZMA_I16 : OZMA_I8, .is_complex = true};
    info->channels = file->scan.layout.polarizations;
    info->polarized = info->channels == 2;
    info->voltage_bits = bits;
    info->voltage_unit = bits == 2 ? INNER_LEVEL : oz_scalar_full_scale(info->type.scalar) - 1;
    file->growth = 8 * oz_scalar_bytes(info->type.scalar) / bits;
    tabulate_two_bits(file);
    return OZMA_OK;
}

static void widen(const guppi *file, const uint8_t *restrict packed, size_t count,
                  uint8_t *restrict to)
{
    if (file->scan.layout.bits == 2) {
        for (size_t i = 0; i < count; i++)
            memcpy(to + MOST_GROWTH * i, file->two_bit_values[packed[i]], MOST_GROWTH);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        to[2 * i] = (uint8_t)((packed[i] >> 4 ^ 8) - 8);
        to[2 * i + 1] = (uint8_t)(((packed[i] & 15) ^ 8) - 8);
    }
}

/* `position` and `bytes` count the block's bytes as they are once widened. */
static int read_block(const ozma_recording *recording, const oz_guppi_block *block,
                      uint64_t position, uint8_t *to, size_t bytes)
{
    const guppi *file = recording->state;
    const oz_source *source = &recording->sequence.items[block->file];
    size_t growth = file->growth;
    if (growth == 1)
        return oz_source_read_at(source, block->offset + position, to, bytes);
    uint8_t packed[65536];
    for (size_t done = 0, piece; done < bytes; done += piece) {
        size_t skipped = (position + done) % growth;
        size_t whole = skipped ? 0 : OZ_MIN((bytes - done) / growth, sizeof packed);
        int failure = oz_source_read_at(source, block->offset + (position + done) / growth, packed,
                                        OZ_MAX(whole, 1));
        if (failure)
            return failure;
        if (whole > 0) {
            piece = whole * growth;
            widen(file, packed, whole, to + done);
        } else {
            uint8_t values[MOST_GROWTH];
            piece = OZ_MIN(growth - skipped, bytes - done);
            widen(file, packed, 1, values);
            memcpy(to + done, values + skipped, piece);
        }
    }
    return 0;
}

static int compare_slots(const void *slot, const void *block)
{
    return OZ_COMPARE(*(const uint64_t *)slot, ((const oz_guppi_block *)block)->slot);
}

static uint64_t count_frames(const ozma_info *info)
{
    return info->samples * oz_part_count(info);
}

static ozma_status guppi_read_at(const ozma_recording *recording, uint64_t offset, void *to,
                                 size_t bytes, ozma_error *error)
{
    const ozma_info *info = &recording->info;
    const oz_guppi_scan *scan = &((const guppi *)recording->state)->scan;
    size_t frame = oz_frame_bytes(info->type, info->channels);
    uint64_t total = count_frames(info) * frame;
    if (offset > total || bytes > total - offset)
        return oz_ask(recording, error, "there are no %zu bytes of samples at offset %" PRIu64,
                      bytes, offset);
    uint64_t stretch = scan->layout.samples * frame;
    uint64_t advance = scan->layout.advance * frame;
    for (size_t done = 0, piece; done < bytes; done += piece) {
        uint64_t part = (offset + done) / (info->samples * frame);
        uint64_t in_part = (offset + done) % (info->samples * frame);
        /* Samples that two blocks share are taken from the earlier. */
        uint64_t slot = in_part < stretch ? 0 : (in_part - stretch) / advance + 1;
        uint64_t in_stretch = in_part - slot * advance;
        piece = (size_t)OZ_MIN(bytes - done, stretch - in_stretch);
        const oz_guppi_block *block =
            bsearch(&slot, scan->blocks.items, scan->blocks.count, sizeof *block, compare_slots);
        uint8_t *next = (uint8_t *)to + done;
        int failure =
            block ? read_block(recording, block, part * stretch + in_stretch, next, piece) : 0;
        if (failure)
            return oz_source_report(failure, recording->path, error);
        if (!block)
            memset(next, 0, piece);
    }
    return OZMA_OK;
}

static ozma_status guppi_read(ozma_recording *recording, void *to, size_t most, size_t *frames,
                              ozma_error *error)
{
    guppi *file = recording->state;
    size_t frame = oz_frame_bytes(recording->info.type, recording->info.channels);
    uint64_t first = file->next_frame;
    *frames = (size_t)OZ_MIN(most, count_frames(&recording->info) - first);
    file->next_frame += *frames;
    return guppi_read_at(recording, first * frame, to, *frames * frame, error);
}

static void guppi_close(ozma_recording *recording)
{
    guppi *file = recording->state;
    if (file)
        free(file->scan.blocks.items);
    free(file);
}

const oz_reader oz_guppi_reader = {
    .probe = guppi_probe,
    .open = guppi_open,
    .read = guppi_read,
    .read_at = guppi_read_at,
    .close = guppi_close,
};
