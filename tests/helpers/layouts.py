"""Small stand-ins for public data sets, written to the descriptions of their layouts."""

import numpy as np
import scipy.io


def write_seu(path, values, separator):
    header = ["Title:\tball", "Parameters:", "Frequency Limit\t2000", *["Setting\t1\t2"] * 11]
    header += ["Total Data Rows\t4194304", "Data"]
    rows = [separator.join(f"{value:.6f}" for value in row) + separator for row in values]
    path.write_text("\n".join(header + rows) + "\n")


def write_paderborn(path, signal, *, seconds=0.5, gap=False):
    """`signal(name, times)` gives each fast channel."""
    fast = np.arange(int(seconds * 64_000)) / 64_000
    fast = np.delete(fast, np.s_[1000:1400]) if gap else fast
    axes = [np.arange(int(seconds * 4000)) / 4000, fast, np.arange(2.0)]
    rasters = ["Mech_4kHz", "HostService", "Temp_1Hz"]
    channels = [
        ("force", 0, np.full(len(axes[0]), 1000.0)),
        ("phase_current_1", 1, signal("phase_current_1", fast)),
        ("phase_current_2", 1, signal("phase_current_2", fast)),
        ("speed", 0, np.full(len(axes[0]), 100.0 * int(path.name[1:3]))),
        ("temp_2_bearing_module", 2, np.full(2, 45.0)),
        ("torque", 0, np.full(len(axes[0]), 0.7)),
        ("vibration_1", 1, signal("vibration_1", fast)),
    ]
    x = np.array(list(zip(axes, rasters, strict=True)), dtype=[("Data", "O"), ("Raster", "O")])
    y = np.array(
        [(name, data, rasters[axis], axis + 1) for name, axis, data in channels],
        dtype=[(field, "O") for field in ("Name", "Data", "Raster", "XIndex")],
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    scipy.io.savemat(path, {path.stem: {"Info": "", "X": x, "Y": y, "Description": ""}})


def write_kaist(folder, state, number, rng, *, seconds=1.2):
    def save(sensor, header, values):
        path = folder / f"{sensor}_{state}_{number}.csv"
        np.savetxt(path, values, fmt="%.5f", delimiter=",", header=header, comments="")

    vibration = rng.normal(size=(int(seconds * 25_600), 4))
    save("vibration", "bearingA_x,bearingA_y,bearingB_x,bearingB_y", vibration)
    save("current", "current_R,current_S,current_T", rng.normal(size=(int(seconds * 100_000), 3)))
    times = 0.3 + np.cumsum(rng.uniform(0.08, 0.14, 10))
    save("rpm", "time,rpm", np.c_[times, 1500 + 500 * times])
