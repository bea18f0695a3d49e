"""Times pandas and scikit-rf on the work of `cargo bench --bench features`, which must run first."""

import statistics
import timeit
from pathlib import Path

import numpy as np
import pandas as pd
import skrf

FILES = Path(__file__).parent.parent / "target" / "tmp"
EPSILON_0 = 8.8541878128e-12
Z0 = 1 / (EPSILON_0 * 299_792_458)


def report(name, work):
    seconds = statistics.median(timeit.repeat(work, number=1, repeat=11))
    print(f"{name}: {1e3 * seconds:.3f} ms")


def stack(points):
    """100 mm of ITU concrete, a 10 ohm sheet and 20 mm of mortar, as SE in dB."""
    band = skrf.Frequency(1, 10, points, "GHz")

    def slab(metres, real, sigma):
        permittivity = real - 1j * sigma / (band.w * EPSILON_0)
        return skrf.media.Freespace(band, ep_r=permittivity, z0_port=Z0).line(metres, "m")

    sheet = skrf.media.Freespace(band, z0_port=Z0).shunt_resistor(10)
    wall = slab(0.1, 5.24, 0.0462 * (band.f / 1e9) ** 0.7822) ** sheet ** slab(0.02, 9, 0.4)
    return -20 * np.log10(abs(wall.s[:, 1, 0]))


for name, options in [("short", {}), ("long", {}), ("commas", {"sep": ";", "decimal": ","}), ("text", {})]:
    report(f"pandas, {name}", lambda: pd.read_csv(FILES / f"{name}_1000000.csv", **options))
report("pandas, short, to an array", lambda: np.ascontiguousarray(pd.read_csv(FILES / "short_1000000.csv")))
for points in (1601, 16001):
    report(f"scikit-rf, read {points}", lambda: skrf.Network(FILES / f"sweep_{points}.s2p").s_db[:, 1, 0])
    report(f"scikit-rf, stack {points}", lambda: stack(points))
print(f"The stack at 1 GHz: {stack(2)[0]:.4f} dB")
