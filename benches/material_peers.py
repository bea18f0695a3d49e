"""Times permittivitycalc and NumPy on the work of `cargo bench --bench features material/`, which must run first.

It needs `pip install permittivitycalc`, and then `pip install --upgrade emcee`.
"""

import contextlib
import io
import statistics
import timeit
from pathlib import Path

import numpy as np
from permittivitycalc.sparam_data import AirlineData

FILES = Path(__file__).parent.parent / "target" / "tmp"
LIGHT_SPEED = 299_792_458
THICKNESS_M, LINE_M, OFFSET_M = 3e-3, 17e-3, 5e-3


def report(name, work, repeat=11):
    with contextlib.redirect_stdout(io.StringIO()):
        seconds = statistics.median(timeit.repeat(work, number=1, repeat=repeat))
    print(f"{name}: {1e3 * seconds:.3f} ms")


def at_faces(table):
    """The frequencies, and S11, S21, S12 and S22 at the specimen's faces."""
    hz = table[:, 0]
    lines_m = np.array([2 * OFFSET_M, LINE_M, LINE_M, 2 * (LINE_M - OFFSET_M)])
    return hz, table[:, 1::2] * np.exp(1j * (np.radians(table[:, 2::2]) + 2 * np.pi * np.outer(hz, lines_m) / LIGHT_SPEED))


def bare_extraction(table):
    """ε and μ on the lowest branch, at a known offset, with no uncertainty."""
    hz, s = at_faces(table)
    reflection, transmission = (s[:, 0] + s[:, 3]) / 2, (s[:, 1] + s[:, 2]) / 2
    k = (reflection**2 - transmission**2 + 1) / (2 * reflection)
    at_face = k + np.sqrt(k**2 - 1)
    at_face = np.where(abs(at_face) > 1, 1 / at_face, at_face)
    one_pass = transmission / (1 - reflection * at_face)
    index = 1j * (np.log(abs(one_pass)) + 1j * np.unwrap(np.angle(one_pass))) * LIGHT_SPEED / (2 * np.pi * hz * THICKNESS_M)
    impedance = (1 + at_face) / (1 - at_face)
    return index / impedance, index * impedance


def reflection_map(hz, permittivity, permeability, thicknesses_m):
    passage = np.outer(thicknesses_m, 2j * np.pi * hz * np.sqrt(permittivity * permeability) / LIGHT_SPEED)
    impedance = np.sqrt(permeability / permittivity) * np.tanh(passage)
    return 20 * np.log10(abs((impedance - 1) / (impedance + 1)))


for points, thicknesses in ((201, 101), (1601, 1001)):
    table = np.loadtxt(FILES / f"two_port_{points}.txt", skiprows=1)
    hz, s = at_faces(table)
    # permittivitycalc takes a filled line, and gives uncertainties only if each value has one.
    plain = np.column_stack([hz, *(part for own in s.T for part in (abs(own), np.degrees(np.angle(own))))])
    uncertain = np.insert(plain, range(2, 10), 0.002, axis=1)
    for name, data in (("with uncertainties", uncertain), ("without", plain)):
        for nrw in (True, False):
            report(f"permittivitycalc, {points}, μ {'free' if nrw else '= 1'}, {name}", lambda: AirlineData(100 * THICKNESS_M, "custom", data, "", nrw=nrw), 3)
    report(f"NumPy, bare extraction, {points}", lambda: bare_extraction(table))
    constants = bare_extraction(table)
    report(f"NumPy, map {points} × {thicknesses}", lambda: reflection_map(hz, *constants, np.linspace(0, 10e-3, thicknesses)))
print(f"ε at 1 GHz: {constants[0][0]:.2f}")
