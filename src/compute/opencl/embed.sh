#!/bin/sh
# Usage: embed.sh FOLDER FILE...
# Prints the C definition of oz_cl_sources (sources.h) for these files of FOLDER. Texts are arrays
# of bytes, since C promises string literals of only 4095 characters.
set -eu

cd "$1"
shift

echo '#include "compute/opencl/sources.h"'
echo 'const oz_cl_source oz_cl_sources[] = {'
for file; do
    name=${file##*/}
    # The #line directive makes the compiler's messages name the file.
    text=$(printf '\n#line 1 "%s"\n' "$name" && cat "$file")
    echo "{\"$name\", (const unsigned char[]){"
    printf '%s\n' "$text" | od -A n -v -t u1 | sed 's/[0-9][0-9]*/&,/g'
    echo '0}},'
done
echo '{0, 0}};'
