"""One labelled recording of a data set: its files, and what is known of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from brinell.datasets.groups import Member
from brinell.errors import BrinellError, unknown
from brinell.io.source_files import SourceFile as SourceFile
from brinell.io.source_files import read_together
from brinell.machine import DAMAGED, FAULTS, NORMAL, Machine, Orders, state_of
from brinell.machine.states import plain_state
from brinell.recording import Recording


@dataclass(frozen=True)
class Entry:
    """`orders` are for the models that take them. `state` is what the label means, if given."""

    files: tuple[SourceFile, ...]
    label: str
    bearing_id: str | None = None
    condition: str | None = None
    orders: Orders | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    # Recordings that are already in memory stand in for files.
    recording: Recording | None = None
    machine: Machine | None = None
    state: str | None = None

    @property
    def is_simulated(self) -> bool:
        return self.columns.get("origin") == "simulated"

    @property
    def name(self) -> str:
        return self.recording.source if self.recording else str(self.files[0].path)

    @property
    def lasting_name(self) -> str:
        """Its name from any working folder."""
        return self.name if self.recording else str(self.files[0].path.absolute())

    def labelled_by_bearing(self) -> "Entry":
        state = self.state or state_of(self.label)
        return replace(self, label=self.bearing_id or self.label, state=state)

    def member(self, *, length: int) -> Member:
        return Member(self.name, self.label, length, self.bearing_id, self.condition)

    def read(self) -> Recording:
        """The channels of all its files as one recording."""
        recording = self.recording or read_together(self.files)
        return replace(recording, orders=self.orders or recording.orders)


@dataclass(frozen=True)
class Dataset:
    """`skips_damaged` is for public sets, whose downloads are known to hold damaged files.

    With `seconds_a_class`, only the beginning of each class's recordings is used.
    """

    name: str
    entries: tuple[Entry, ...]
    skips_damaged: bool = False
    seconds_a_class: float | None = None

    @property
    def is_simulated(self) -> bool:
        return any(entry.is_simulated for entry in self.entries)

    @property
    def members(self) -> list[Member]:
        """Without their lengths, which only reading them tells."""
        return [entry.member(length=0) for entry in self.entries]

    def with_meanings(self, meanings: Mapping[str, str]) -> "Dataset":
        """With the state that the user gives for each of some labels."""
        labels = {entry.label.casefold(): entry.label for entry in self.entries}
        states = {}
        for label, text in meanings.items():
            if str(label).casefold() not in labels:
                raise unknown("label", label, labels.values())
            if (state := plain_state(text)) is None:
                raise unknown("state", text, (NORMAL, DAMAGED, *FAULTS))
            states[labels[str(label).casefold()]] = state
        entries = (replace(e, state=states.get(e.label, e.state)) for e in self.entries)
        return replace(self, entries=tuple(entries))

    def of_states(self, states: list[str]) -> "Dataset":
        """Only the named labels, bearings or files. The last two are labelled by bearing."""
        spelling = {state.casefold(): state for state in states}
        kept, found = [], set()
        for entry in self.entries:
            names = (entry.label, entry.bearing_id or "", Path(entry.name).name)
            if named := [name.casefold() for name in names if name.casefold() in spelling]:
                is_by_label = entry.label.casefold() in spelling
                kept.append(entry if is_by_label else entry.labelled_by_bearing())
                found.update(named)
        if absent := spelling.keys() - found:
            missing = ", ".join(spelling[state] for state in sorted(absent))
            raise BrinellError(f"{self.name}: has no label or bearing {missing}.")
        return replace(self, entries=tuple(kept))


def states_of(entries: Sequence[Entry]) -> dict[str, str | None]:
    """What each label means: the state that its entries give, or else that which its words name."""
    given: dict[str, str] = {}
    for entry in entries:
        if entry.state and given.setdefault(entry.label, entry.state) != entry.state:
            raise BrinellError(
                f"{entry.name}: its label {entry.label} has the state {entry.state} here and "
                f"{given[entry.label]} elsewhere. A label can mean only one."
            )
    return {entry.label: given.get(entry.label) or state_of(entry.label) for entry in entries}


def label_key(label: str) -> str:
    """The same for labels that differ only in letter case or blanks."""
    return "".join(label.split()).casefold()


def tidy_labels(entries: list[Entry]) -> tuple[Entry, ...]:
    """Names that differ only in letter case or blanks get the first one's spelling."""
    spellings: dict[tuple[str, str], str] = {}

    def tidy(column: str, text: str | None) -> str | None:
        if not text:
            return text
        key = (column, label_key(text))
        return spellings.setdefault(key, " ".join(text.split()))

    return tuple(
        replace(
            entry,
            label=tidy("label", entry.label) or "",
            bearing_id=tidy("bearing_id", entry.bearing_id),
            condition=tidy("condition", entry.condition),
        )
        for entry in entries
    )
