#ifndef OZMA_CORE_PATH_H
#define OZMA_CORE_PATH_H

/* What follows the last '/'. */
const char *oz_base_name(const char *path);
/* What follows the base name's last '.', or "". */
const char *oz_extension(const char *path);

#endif
