#!/bin/sh
exec "$(dirname "$0")/../compute/oclgrind.sh" tests/check_detectors
