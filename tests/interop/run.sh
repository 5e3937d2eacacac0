#!/bin/sh
# Runs the tests against turboSETI, blimpy and setigen. OZMA_PEERS_PYTHON names a Python that has
# requirements.txt installed. Arguments go to unittest: '-k cadence' picks tests.
set -eu

folder=$(dirname -- "$0")
if [ -z "${OZMA_PEERS_PYTHON:-}" ]; then
    echo "SKIPPED: OZMA_PEERS_PYTHON is not set (see tests/interop/requirements.txt)"
    exit 77
fi

# One process for all, since the imports take longer than the tests.
export PYTHONPATH="$folder/../cli" MPLBACKEND=Agg
exec "$OZMA_PEERS_PYTHON" -B -m unittest discover --buffer -s "$folder" "$@"
