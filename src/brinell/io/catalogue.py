"""A user's own table of bearings."""

from pathlib import Path

from brinell.bearing import GEOMETRY_NAMES, ORDER_NAMES, Listing, Orders, from_numbers
from brinell.errors import BrinellError
from brinell.io.table import Row, read_table


def read_catalogue(path: Path, *, encoding: str | None = None) -> list[Listing]:
    """Each row has a `designation`, perhaps a `maker`, and its four orders or its geometry."""
    listings = []
    for row in read_table(path, key="designation", encoding=encoding):
        orders = orders_in(row, ORDER_NAMES) or orders_in(row, GEOMETRY_NAMES)
        if orders is None or "designation" not in row.cells:
            raise row.error(
                "needs a designation, and either bpfo, bpfi, bsf, ftf or balls, ball, pitch"
            )
        listings.append(
            Listing(row.cells["designation"], row.cells.get("maker"), orders, str(path))
        )
    return listings


def orders_in(row: Row, columns: tuple[str, ...]) -> Orders | None:
    found = {name: row.number(name, may_be_thousands=False) for name in columns}
    numbers = {name: number for name, number in found.items() if number is not None}
    try:
        return from_numbers(numbers) if numbers else None
    except BrinellError as error:
        raise row.error(str(error)) from None
