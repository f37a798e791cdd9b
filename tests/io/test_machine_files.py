import pytest

from brinell import BrinellError
from brinell.io.machine_file import installation_of
from tests.helpers.signals import HOIST


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HOIST}poles = 4", "shafts.1.poles: .*Move it above"),
        (f"{HOIST}[[sensors]]\nname = 'a'\nrate = 12800", "sensors.0.rate: .*Move it above"),
        (f"name = 2026-01-01{HOIST}", "name is 2026-01-01, but must be text"),
    ],
)
def test_a_slip_in_a_machine_file_is_named(tmp_path, text, message):
    (tmp_path / "hoist.toml").write_text(text)
    with pytest.raises(BrinellError, match=f"hoist.toml: {message}"):
        installation_of(tmp_path / "hoist.toml")


def test_a_channel_whose_name_looks_like_a_date(tmp_path):
    (tmp_path / "pump.toml").write_text("channel = 2026-01-01")
    assert installation_of(tmp_path / "pump.toml").reading == {"channel": ("2026-01-01",)}
