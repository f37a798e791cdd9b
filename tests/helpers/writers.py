"""Saves (samples, channels) at 8 kHz in each format, by that format's own library."""

import h5py
import nptdms
import numpy as np
import polars as pl
import pyuff
import scipy.io
import soundfile
import xlsxwriter

RATE = 8000


def write_mat_73(path, variables):
    with h5py.File(path, "w", userblock_size=512) as file:
        for name, values in variables.items():
            file[name] = np.atleast_2d(values).T
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def write_workbook(path, sheets):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)


def table(signal):
    columns = {f"Accel {n} (g)": column for n, column in enumerate(signal.T, 1)}
    return pl.DataFrame({"Time (s)": np.arange(len(signal)) / RATE, **columns})


def write_tdms(path, signal):
    properties = {"wf_increment": 1 / RATE, "unit_string": "g"}
    with nptdms.TdmsWriter(path) as writer:
        for half in np.array_split(signal, 2):
            channels = enumerate(half.T.copy())
            writer.write_segment(
                [nptdms.ChannelObject("run", f"ai{n}", c, properties) for n, c in channels]
            )


def write_uff(path, signal, *, binary):
    path.unlink(missing_ok=True)
    places = {"rsp_node": 1, "rsp_dir": 3, "ref_node": 0, "ref_dir": 0}
    kinds = {
        "abscissa_spec_data_type": 17,
        "ordinate_spec_data_type": 12,
        "orddenom_spec_data_type": 0,
    }
    for n, column in enumerate(signal.T):
        record = {
            "type": 58,
            "binary": binary,
            "func_type": 1,
            "id1": f"Point {n}",
            **places,
            **kinds,
        }
        record |= {"data": column, "x": np.arange(len(column)) / RATE, "abscissa_spacing": 1}
        pyuff.UFF(str(path)).write_sets(record, mode="add")


WRITERS = {
    "npy": np.save,
    "npz": lambda path, signal: np.savez_compressed(path, x=signal, fs=RATE),
    "mat": lambda path, signal: scipy.io.savemat(path, {"x": signal, "Fs": RATE}),
    "mat packed": lambda path, x: scipy.io.savemat(
        path, {"x": x.T, "sr": RATE}, do_compression=True
    ),
    "mat 7.3": lambda path, signal: write_mat_73(path, {"run/x": signal, "run/fs": RATE}),
    "wav": lambda path, signal: soundfile.write(path, signal, RATE, "PCM_24"),
    "flac": lambda path, signal: soundfile.write(path, signal, RATE, "PCM_24"),
    "csv": lambda path, signal: np.savetxt(path, signal, delimiter=","),
    "parquet": lambda path, signal: table(signal).write_parquet(path),
    "xlsx": lambda path, x: write_workbook(path, {"Data": [table(x).columns, *table(x).rows()]}),
    "tdms": write_tdms,
    "uff": lambda path, signal: write_uff(path, signal, binary=0),
}
