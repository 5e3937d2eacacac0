#include "ozma.h"

const char *ozma_version(void)
{
    return PACKAGE_VERSION;
}
