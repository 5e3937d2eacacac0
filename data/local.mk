samplesdir = $(pkgdatadir)/samples
dist_samples_DATA = \
	data/README.md \
	data/drifting-tones.fil \
	data/tone-burst.wav \
	data/weak-tones.sigmf-data data/weak-tones.sigmf-meta
