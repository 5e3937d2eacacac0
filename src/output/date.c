#include <math.h>
#include <time.h>

#include "ozma.h"

#define UNIX_EPOCH_MJD 40587
#define YEAR_1_MJD (-678575)
#define YEAR_10000_MJD 2973484
#define MICROSECONDS 1000000

bool ozma_format_time(double mjd, char text[OZMA_TIME_BYTES])
{
    text[0] = '\0';
    if (!(mjd >= YEAR_1_MJD && mjd < YEAR_10000_MJD))
        return false;
    double day = floor(mjd);
    long long into_day = llround((mjd - day) * 86400 * MICROSECONDS);
    time_t seconds = (time_t)(day - UNIX_EPOCH_MJD) * 86400 + (time_t)(into_day / MICROSECONDS);
    struct tm date;
    if (!gmtime_r(&seconds, &date))
        return false;
    int length = snprintf(text, OZMA_TIME_BYTES, "%04d-%02d-%02dT%02d:%02d:%02d.%06lld",
                          date.tm_year + 1900, date.tm_mon + 1, date.tm_mday, date.tm_hour,
                          date.tm_min, date.tm_sec, into_day % MICROSECONDS);
    if (into_day % 1000 == 0)
        length -= into_day % MICROSECONDS == 0 ? 7 : 3;
    text[length] = 'Z';
    text[length + 1] = '\0';
    return true;
}
