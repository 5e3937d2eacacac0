/* The cards that stand before each block of a GUPPI RAW file. */
#ifndef OZMA_INPUT_GUPPI_HEADER_H
#define OZMA_INPUT_GUPPI_HEADER_H

#include "input/reader.h"

#define OZ_CARD_BYTES 80

/* NaN or "" where a card is absent, or holds no number. */
typedef struct oz_guppi_header {
    /* What must not change during a scan. */
    struct oz_guppi_format {
        double blocsize, obsnchan, npol, nbits, nants, overlap, obsfreq, obsbw, tbin;
    } format;
    double chan_bw, directio, chanmaj, pktsize, pktstart, stt_imjd, stt_smjd, stt_offs;
    double ra, dec, beam_id, refbeam;
    char pktidx[OZ_CARD_BYTES]; /* as text, because it can exceed a double's 53 bits */
    char pktfmt[OZ_CARD_BYTES], src_name[OZ_CARD_BYTES], telescop[OZ_CARD_BYTES];
    char ra_str[OZ_CARD_BYTES], dec_str[OZ_CARD_BYTES];
    size_t bytes; /* without padding */
} oz_guppi_header;

/* How the voltages lie in a block. */
typedef struct oz_guppi_layout {
    uint64_t block_bytes;
    uint64_t samples,
        advance; /* of a channel in a block; and those that the next does not repeat */
    unsigned bits, polarizations;
} oz_guppi_layout;

bool oz_guppi_is_card(const uint8_t *card);
/* Returns NULL, or what is wrong with the header, such as "is cut short". */
const char *oz_guppi_header_read(oz_source *source, uint64_t offset, oz_guppi_header *header);
/* Checks a scan's first header, and sets all of the recording's info but its length. The start is
 * that of the scan. */
ozma_status oz_guppi_header_apply(const oz_guppi_header *header, ozma_recording *recording,
                                  oz_guppi_layout *layout, ozma_error *error);

#endif
