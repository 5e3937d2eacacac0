#include <string.h>

#include "core/parse.h"

_Static_assert(OZMA_TIME_BYTES >= OZ_TIME_SIZE, "a date must fit");

bool ozma_format_time(double mjd, char text[OZMA_TIME_BYTES])
{
    if (!oz_format_time(text, mjd))
        return false;
    /* Whole milliseconds and seconds lose their idle zeros. */
    char *zone = strchr(text, 'Z');
    if (strcmp(zone - 7, ".000000Z") == 0)
        memcpy(zone - 7, "Z", 2);
    else if (strcmp(zone - 3, "000Z") == 0)
        memcpy(zone - 3, "Z", 2);
    return true;
}
