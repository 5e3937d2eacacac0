"""Scans at Green Bank's finest resolution, made by setigen."""

import setigen

ROWS, BINS = 16, 1 << 15
BIN_HZ, ROW_S = 2.7939677238464355, 18.253611008
MIDDLE_HZ = 8419.3e6
START_MJD = 60000.25


def noise(seed, source="HIP99427", start_s=0, ascending=False):
    frame = setigen.Frame(
        fchans=BINS,
        tchans=ROWS,
        df=BIN_HZ,
        dt=ROW_S,
        fch1=MIDDLE_HZ + BINS / 2 * (-BIN_HZ if ascending else BIN_HZ),
        ascending=ascending,
        seed=seed,
        mjd=START_MJD + start_s / 86400,
        source_name=source,
    )
    frame.add_noise(x_mean=1e10, noise_type="chi2")
    return frame


def add_tone(frame, freq_hz, drift_hz_s, snr=60):
    """The frequency is that at the start of the scan, and the tone is smeared as it drifts."""
    frame.add_signal(
        setigen.constant_path(freq_hz, drift_hz_s),
        setigen.constant_t_profile(frame.get_intensity(snr=snr)),
        setigen.gaussian_f_profile(BIN_HZ),
        bounding_f_range=(freq_hz - 1300, freq_hz + 1300),
        doppler_smearing=True,
        smearing_subsamples=64,
    )


def add_burst(frame, freq_hz):
    frame.data[ROWS // 2, frame.get_index(freq_hz)] *= 10
