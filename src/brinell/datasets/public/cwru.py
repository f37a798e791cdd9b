"""Case Western Reserve University's bearing data: files named by number, in any subfolders."""

from pathlib import Path

from brinell.datasets.entry import Entry, SourceFile
from brinell.io import Reading
from brinell.machine import look_up

MGE_RESNET_FILES = tuple(f"{n}.mat" for n in (99, 107, 120, 132, 171, 187, 199, 211, 224, 236))
_RPM_AT_LOAD = (1797, 1772, 1750, 1730)
_BEARING_AT_END = {"DE": "SKF 6205", "FE": "SKF 6203"}
# Motor end, fault, its size in mils, rate, and the file at 0 to 3 hp (0 where there is none).
# No file stores its rate, and the healthy ones are at 48 kHz.
_SERIES = (
    ("DE", "normal", 0, 48_000, (97, 98, 99, 100)),
    ("DE", "inner", 7, 12_000, (105, 106, 107, 108)),
    ("DE", "inner", 7, 48_000, (109, 110, 111, 112)),
    ("DE", "ball", 7, 12_000, (118, 119, 120, 121)),
    ("DE", "ball", 7, 48_000, (122, 123, 124, 125)),
    ("DE", "outer", 7, 12_000, (130, 131, 132, 133)),
    ("DE", "outer", 7, 48_000, (135, 136, 137, 138)),
    ("DE", "outer", 7, 12_000, (144, 145, 146, 147)),
    ("DE", "outer", 7, 48_000, (148, 149, 150, 151)),
    ("DE", "outer", 7, 12_000, (156, 158, 159, 160)),
    ("DE", "outer", 7, 48_000, (161, 162, 163, 164)),
    ("DE", "inner", 14, 12_000, (169, 170, 171, 172)),
    ("DE", "inner", 14, 48_000, (174, 175, 176, 177)),
    ("DE", "ball", 14, 12_000, (185, 186, 187, 188)),
    ("DE", "ball", 14, 48_000, (189, 190, 191, 192)),
    ("DE", "outer", 14, 12_000, (197, 198, 199, 200)),
    ("DE", "outer", 14, 48_000, (201, 202, 203, 204)),
    ("DE", "inner", 21, 12_000, (209, 210, 211, 212)),
    ("DE", "inner", 21, 48_000, (213, 214, 215, 217)),
    ("DE", "ball", 21, 12_000, (222, 223, 224, 225)),
    ("DE", "ball", 21, 48_000, (226, 227, 228, 229)),
    ("DE", "outer", 21, 12_000, (234, 235, 236, 237)),
    ("DE", "outer", 21, 48_000, (238, 239, 240, 241)),
    ("DE", "outer", 21, 12_000, (246, 247, 248, 249)),
    ("DE", "outer", 21, 48_000, (250, 251, 252, 253)),
    ("DE", "outer", 21, 12_000, (258, 259, 260, 261)),
    ("DE", "outer", 21, 48_000, (262, 263, 264, 265)),
    ("FE", "inner", 21, 12_000, (270, 271, 272, 273)),
    ("FE", "inner", 14, 12_000, (274, 275, 276, 277)),
    ("FE", "inner", 7, 12_000, (278, 279, 280, 281)),
    ("FE", "ball", 7, 12_000, (282, 283, 284, 285)),
    ("FE", "ball", 14, 12_000, (286, 287, 288, 289)),
    ("FE", "ball", 21, 12_000, (290, 291, 292, 293)),
    ("FE", "outer", 7, 12_000, (294, 295, 296, 297)),
    ("FE", "outer", 7, 12_000, (298, 299, 300, 301)),
    ("FE", "outer", 7, 12_000, (302, 305, 306, 307)),
    ("FE", "outer", 14, 12_000, (310, 309, 311, 312)),
    ("FE", "outer", 14, 12_000, (313, 0, 0, 0)),
    ("FE", "outer", 21, 12_000, (315, 0, 0, 0)),
    ("FE", "outer", 21, 12_000, (0, 316, 317, 318)),
    ("DE", "inner", 28, 12_000, (3001, 3002, 3003, 3004)),
    ("DE", "ball", 28, 12_000, (3005, 3006, 3007, 3008)),
)
_FILES = {
    f"{number}.mat": (end, fault, mils, rate, load)
    for end, fault, mils, rate, numbers in _SERIES
    for load, number in enumerate(numbers)
    if number
}


def entries(files: list[Path]) -> list[Entry]:
    official = sorted((f for f in files if f.name.lower() in _FILES), key=lambda f: int(f.stem))
    return [_entry(path) for path in official if _has_cwru_variables(path)]


def _has_cwru_variables(path: Path) -> bool:
    """Anyone may number their files, so the name alone does not make one CWRU's."""
    import scipy.io

    try:
        return any(name.endswith("E_time") for name, _, _ in scipy.io.whosmat(path))
    except Exception:  # Reading it later says what is wrong with it.
        return True


def _entry(path: Path) -> Entry:
    end, fault, mils, rate, load = _FILES[path.name.lower()]
    # Some files number their variables wrongly, and some hold another file's as well.
    preferred = (f"X{int(path.stem):03d}_{end}_time", f"_{end}_time")
    return Entry(
        files=(
            SourceFile(
                path, Reading(rate=rate), preferred=preferred, nominal_rpm=_RPM_AT_LOAD[load]
            ),
        ),
        label=fault,
        bearing_id=f"{end}_{fault}_{mils:03d}" if mils else "healthy",
        condition=f"{load}hp",
        orders=look_up(_BEARING_AT_END[end])[0],
    )
