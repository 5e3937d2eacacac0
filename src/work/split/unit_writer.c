#include "work/split/unit_writer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/atomic_file.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/json_text.h"
#include "core/numbers.h"
#include "core/pages.h"
#include "input/limits.h"

enum {
    BUFFER_BYTES = 1 << 16,
    NARROWED_VALUES = 1 << 14,
    MOST_FETCHED_BYTES = 1 << 12 /* the processor foresees a longer run itself */
};

struct oz_unit_writer {
    oz_atomic_file *file;
    XXH3_state_t *checksum;
    ozma_error error;
    uint64_t bytes;
    size_t held;
    char buffer[BUFFER_BYTES];
};

/* The same checksum, with the widest vectors at hand. Only some builds of libxxhash have it. */
__attribute__((weak)) XXH_errorcode XXH3_128bits_update_dispatch(XXH3_state_t *state,
                                                                 const void *bytes, size_t count);

static void pass_on(oz_unit_writer *writer, const void *bytes, size_t count)
{
    if (writer->error.status != OZMA_OK)
        return;
    if (XXH3_128bits_update_dispatch)
        XXH3_128bits_update_dispatch(writer->checksum, bytes, count);
    else
        XXH3_128bits_update(writer->checksum, bytes, count);
    (void)oz_atomic_file_write(writer->file, bytes, count, &writer->error);
}

static void flush(oz_unit_writer *writer)
{
    pass_on(writer, writer->buffer, writer->held);
    writer->held = 0;
}

/* The system writes whole, aligned buffers fastest. */
static void put(oz_unit_writer *writer, const void *bytes, size_t count)
{
    writer->bytes += count;
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = OZ_MIN(count - done, BUFFER_BYTES - writer->held);
        memcpy(writer->buffer + writer->held, (const char *)bytes + done, taken);
        writer->held += taken;
        if (writer->held == BUFFER_BYTES)
            flush(writer);
    }
}

static void put_integer(oz_unit_writer *writer, uint64_t value, size_t count)
{
    uint8_t bytes[8];
    oz_put_little_endian(bytes, count, value);
    put(writer, bytes, count);
}

ozma_status oz_unit_writer_open(const char *path, const json_t *description,
                                oz_unit_writer **writer, ozma_error *error)
{
    oz_unit_writer *made = *writer = calloc(1, sizeof *made);
    if (!made || !(made->checksum = XXH3_createState()))
        return oz_out_of_memory(error);
    XXH3_128bits_reset(made->checksum);
    const ozma_status status = oz_atomic_file_open(path, &made->file, error);
    if (status != OZMA_OK)
        return status;
    oz_atomic_file_skip_sync(made->file);
    setvbuf(oz_atomic_file_stream(made->file), NULL, _IONBF, 0);

    char *text = oz_json_print_canonical(description);
    if (!text)
        return oz_out_of_memory(error);
    if (strlen(text) > OZ_MOST_DESCRIPTION_BYTES) {
        free(text);
        return oz_fail(error, OZMA_ERROR_USAGE,
                       "%s: its description would be over %d MiB; use a shorter --mask or more "
                       "units",
                       path, (int)(OZ_MOST_DESCRIPTION_BYTES / OZ_MIB));
    }
    put(made, OZ_UNIT_MAGIC, OZ_MARK_BYTES);
    put_integer(made, OZMA_WORK_UNIT_VERSION, 4);
    put_integer(made, strlen(text), 4);
    put(made, text, strlen(text));
    free(text);
    return oz_unit_writer_status(made, error);
}

/* The buffers of many units do not stay in the cache, and a write that misses it holds up those
 * that follow. So this asks for the next record's room, taking it to be as long as the last. */
static void fetch_room(const oz_unit_writer *writer, size_t bytes)
{
    bytes = OZ_MIN(OZ_RECORD_HEAD_BYTES + bytes, (size_t)MOST_FETCHED_BYTES);
    for (size_t at = 0; at < bytes + OZ_CACHE_LINE; at += OZ_CACHE_LINE)
        __builtin_prefetch(writer->buffer + (writer->held + at) % BUFFER_BYTES, 1, 2);
}

void oz_put_values(const oz_piece_sink *sink, uint32_t series, oz_coding coding, float scale,
                   const void *values, size_t count)
{
    const size_t size = coding.bits / 8;
    const uint64_t code = size | (coding.is_signed ? OZ_CODING_SIGNED : 0) |
                          (coding.big_endian ? OZ_CODING_BIG_ENDIAN : 0);
    const uint32_t scale_bits = oz_bits_of_float(scale);
    for (size_t done = 0; done < count; done += OZ_MOST_RECORD_VALUES) {
        const size_t taken = OZ_MIN(count - done, (size_t)OZ_MOST_RECORD_VALUES);
        put_integer(sink->writer, sink->index | (uint64_t)series << 32, 8);
        put_integer(sink->writer, taken | code << 24 | (uint64_t)scale_bits << 32, 8);
        put(sink->writer, (const char *)values + done * size, taken * size);
    }
    fetch_room(sink->writer, count * size);
}

static bool is_short_integer(float value)
{
    if (!(value >= INT16_MIN && value <= UINT16_MAX))
        return false;
    return (float)(int32_t)value == value && (value != 0 || !signbit(value));
}

static oz_coding narrowest_coding(const float *values, size_t count)
{
    int32_t low = 0;
    int32_t high = 0;
    for (size_t i = 0; i < count; i++) {
        if (!is_short_integer(values[i]))
            return oz_native_coding(32, false);
        low = OZ_MIN(low, (int32_t)values[i]);
        high = OZ_MAX(high, (int32_t)values[i]);
    }
    if (low == 0)
        return oz_native_coding(high <= UINT8_MAX ? 8 : 16, false);
    const bool is_byte = low >= INT8_MIN && high <= INT8_MAX;
    return oz_native_coding(is_byte ? 8 : high <= INT16_MAX ? 16 : 32, high <= INT16_MAX);
}

void oz_put_floats(const oz_piece_sink *sink, uint32_t series, const float *values, size_t count)
{
    union {
        uint8_t bytes[NARROWED_VALUES];
        uint16_t words[NARROWED_VALUES];
    } narrowed;
    for (size_t done = 0; done < count; done += NARROWED_VALUES) {
        const float *from = values + done;
        const size_t taken = OZ_MIN(count - done, (size_t)NARROWED_VALUES);
        const oz_coding coding = narrowest_coding(from, taken);
        for (size_t i = 0; coding.bits == 8 && i < taken; i++)
            narrowed.bytes[i] = (uint8_t)(int32_t)from[i];
        for (size_t i = 0; coding.bits == 16 && i < taken; i++)
            narrowed.words[i] = (uint16_t)(int32_t)from[i];
        oz_put_values(sink, series, coding, 1, coding.is_float ? (const void *)from : &narrowed,
                      taken);
    }
}

ozma_status oz_unit_writer_status(const oz_unit_writer *writer, ozma_error *error)
{
    if (writer->error.status == OZMA_OK)
        return OZMA_OK;
    return oz_fail(error, writer->error.status, "%s", writer->error.message);
}

uint64_t oz_unit_writer_bytes(const oz_unit_writer *writer)
{
    return writer->bytes + OZ_UNIT_TAIL_BYTES;
}

ozma_status oz_unit_writer_commit(oz_unit_writer *writer, char id[OZMA_ID_BYTES], ozma_error *error)
{
    put_integer(writer, oz_unit_writer_bytes(writer), 8);
    flush(writer);
    const XXH128_hash_t checksum = XXH3_128bits_digest(writer->checksum);
    oz_format_id(id, checksum);
    put_integer(writer, checksum.low64, 8);
    put_integer(writer, checksum.high64, 8);
    put(writer, OZ_UNIT_END_MARK, OZ_MARK_BYTES);
    flush(writer);
    const ozma_status status = oz_unit_writer_status(writer, error);
    if (status != OZMA_OK)
        return status;
    oz_atomic_file *file = writer->file;
    writer->file = NULL;
    return oz_atomic_file_commit(file, error);
}

void oz_unit_writer_free(oz_unit_writer *writer)
{
    if (!writer)
        return;
    oz_atomic_file_discard(writer->file);
    XXH3_freeState(writer->checksum);
    free(writer);
}
