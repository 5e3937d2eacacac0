if HAVE_HDF5
TESTS += tests/interop/run.sh
endif
EXTRA_DIST += tests/interop/requirements.txt tests/interop/run.sh tests/interop/scans.py \
	tests/interop/test_cadence.py tests/interop/test_spectrograms.py \
	tests/interop/test_turboseti.py tests/interop/test_voltages.py
