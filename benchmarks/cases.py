"""What `commands.py` times. A name in braces is one of `Inputs`, and `{out}` a new path."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Case:
    """`command` follows `brinell`. `call` and `peer` are Python. `sizes` name scales 1 and 10."""

    name: str
    sizes: tuple[str, ...]
    command: str
    call: str | None
    peer: str | None = None


def _diagnose(name: str, sizes: tuple[str, ...], source: str, peer: str) -> Case:
    command = f"diagnose {source} --rpm 1480 --bearing 6205"
    return Case(name, sizes, command, f"diagnose({source}, rpm=1480, bearing=6205)", peer)


CASES = (
    Case("--help", ("",), "--help", None),
    Case("info, CSV", ("100 MB", "1 GB"), "info {csv}", "info({csv})", "describe_csv({csv})"),
    Case(
        "diagnose, CWRU's 130.mat",
        ("10 s",),
        "diagnose {cwru} --rate 12000 --bearing 6205 --channel X130_DE_time",
        "diagnose({cwru}, rate=12000, bearing=6205, channel='X130_DE_time')",
        "check({cwru})",
    ),
    _diagnose("diagnose, MAT at 12 kHz", ("10 s", "100 s"), "{mat}", "check({mat})"),
    _diagnose("diagnose, WAV at 51.2 kHz", ("1 min", "10 min"), "{wav}", "check({wav})"),
    _diagnose("diagnose, folder", ("100 files", "1,000 files"), "{files}", "check_folder({files})"),
    Case(
        "diagnose, changing speed in a range",
        ("1 min", "10 min"),
        "diagnose {crane} --rpm 600-2500 --bearing 6205",
        "diagnose({crane}, rpm=(600, 2500), bearing=6205)",
        "check({crane})",
    ),
    Case(
        "diagnose, the same with its log",
        ("1 min", "10 min"),
        "diagnose {logged} --bearing 6205",
        "diagnose({logged}, bearing=6205)",
        "check({crane})",
    ),
    _diagnose("diagnose, the same held steady", ("1 min", "10 min"), "{steady}", "check({steady})"),
    Case(
        "diagnose --report",
        ("10 s", "100 s"),
        "diagnose {mat} --rpm 1480 --bearing 6205 --report {out}",
        "diagnose({mat}, rpm=1480, bearing=6205, report={out})",
        "check_and_report({mat}, {out})",
    ),
    Case(
        "diagnose, folder with a report and a work list",
        ("100 files", "1,000 files"),
        "diagnose {files} --rpm 1480 --bearing 6205 --report {out}.html --worklist {out}.csv",
        "diagnose({files}, rpm=1480, bearing=6205, report={out}, "
        "worklist={out}.with_suffix('.csv'))",
        "report_folder({files}, {out})",
    ),
    Case(
        "diagnose --reference",
        ("1 min", "10 min"),
        "diagnose {steady} --rpm 1480 --bearing 6205 --reference {sound}",
        "diagnose({steady}, rpm=1480, bearing=6205, reference={sound})",
        "check({steady})",
    ),
    Case(
        "diagnose with the default model",
        ("1 min", "10 min"),
        "diagnose {clip} --rpm 1480 --bearing 6205 --model {tuned}",
        "diagnose({clip}, rpm=1480, bearing=6205, model={tuned})",
        "check({clip})",
    ),
    Case(
        "diagnose --explain",
        ("1 min", "10 min"),
        "diagnose {clip} --model {model} --explain",
        "diagnose({clip}, model={model}, explain=True)",
    ),
    Case(
        "diagnose --model",
        ("1 min", "10 min"),
        "diagnose {clip} --model {model}",
        "diagnose({clip}, model={model})",
        "classify({compact}, {clip})",
    ),
    Case(
        "trend",
        ("100 files", "1,000 files"),
        "trend {files} --rpm 1480 --bearing 6205",
        "trend({files}, rpm=1480, bearing=6205)",
        "check_folder({files})",
    ),
    Case(
        "monitor, a backlog",
        ("100 files", "1,000 files"),
        "monitor {plant} --port 0",
        "monitor({plant}, port=0)",
        "check_folder({files})",
    ),
    Case(
        "simulate",
        ("60 machines", "600 machines"),
        "simulate -o {out} --bearings {size}0",
        "simulate({out}, bearings={size}0)",
    ),
    Case(
        "train compact, 60 epochs",
        ("1,000 windows", "10,000 windows"),
        "train {data} -o {out} --model compact --sensors vibration --set windows={windows}",
        "train({data}, {out}, model='compact', sensors=['vibration'], "
        "options=dict(windows={windows}))",
        "train({compact}, 60)",
    ),
    Case(
        "train, the default model",
        ("16 of 5 s", "16 of 50 s"),
        "train {data} -o {out}",
        "train({data}, {out})",
    ),
    Case(
        "train healthy",
        ("4 of 5 s", "4 of 50 s"),
        "train {data} -o {out} --states normal",
        "train({data}, {out}, states=['normal'])",
    ),
    Case(
        "train --from, 10 epochs",
        ("1,000 windows", "10,000 windows"),
        "train {data} -o {out} --from {compact} --epochs 10 --set windows={windows}",
        "train({data}, {out}, parent={compact}, epochs=10, options=dict(windows={windows}))",
        "go_on({compact}, 10)",
    ),
    Case(
        "train --adapt-to, 10 epochs",
        ("1,000 windows", "10,000 windows"),
        "train {data} -o {out} --model compact --channel vibration --adapt-to {other} "
        "--epochs 10 --set windows={windows}",
        "train({data}, {out}, model='compact', channel='vibration', adapt_to={other}, "
        "epochs=10, options=dict(windows={windows}))",
    ),
    Case(
        "train mge-resnet, 5 epochs",
        ("100 windows", "1,000 windows"),
        "train {data} -o {out} --model mge-resnet --epochs 5 --set windows={images}",
        "train({data}, {out}, model='mge-resnet', epochs=5, options=dict(windows={images}))",
        "train({mge}, 5)",
    ),
    Case(
        "evaluate mge-resnet",
        ("24 windows", "248 windows"),
        "evaluate {mge}",
        "evaluate({mge})",
        "evaluate({mge})",
    ),
    Case(
        "evaluate compact --table",
        ("248 windows", "2,500 windows"),
        "evaluate {compact} --table {out}.csv",
        "evaluate({compact}, table={out}.with_suffix('.csv'))",
    ),
    Case(
        "prune mge-resnet, 3 epochs",
        ("100 windows", "1,000 windows"),
        "prune {mge} -o {out} --epochs 3",
        "prune({mge}, {out}, epochs=3)",
        "prune({mge}, 3)",
    ),
    Case(
        "export",
        ("compact", "mge-resnet"),
        "export {either} -o {out}",
        "export({either}, {out})",
        "export({either}, {out})",
    ),
    Case(
        "report",
        ("1,000 windows", "10,000 windows"),
        "report {compact} -o {out}",
        "report_run({compact}, {out})",
    ),
    Case(
        "compare, 4 seeds of compact",
        ("1,000 windows", "10,000 windows"),
        "compare {data} -o {out} --models compact --seeds 4 --channel vibration "
        "--set windows={windows}",
        "compare({data}, {out}, models=['compact'], seeds=4, channel='vibration', "
        "options=dict(windows={windows}))",
        "train_seeds({compact}, 60, seeds=4)",
    ),
    Case(
        "reproduce, TICNN for 5 epochs",
        ("1 seed", "10 seeds"),
        "reproduce mge-2 -o {out} --seu {data} --only ticnn --epochs 5 --seeds {size}",
        "reproduce('mge-2', {out}, seu={data}, only=['ticnn'], epochs=5, seeds={size})",
    ),
    Case("demo", ("",), "demo -o {out}", "demo({out})"),
    # Last, since its workers stay until the end.
    Case(
        "diagnose, folder on a cluster",
        ("100 files", "1,000 files"),
        "diagnose {files} --rpm 1480 --bearing 6205 --cluster {cluster}",
        "diagnose({files}, rpm=1480, bearing=6205, cluster={cluster})",
    ),
)
