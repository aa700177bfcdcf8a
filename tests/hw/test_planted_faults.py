"""The planted faults run under their own target. This notices sooner when one has gone stale."""

import pytest

from tests.hw.planted_faults import FAULTS, PACKAGE
from tests.support import ROOT


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.block)
def test_the_fault_still_has_its_place(fault):
    clean = fault.source_in(PACKAGE).read_text()
    assert fault.plant(clean) != clean
    assert (ROOT / "tests/hw" / fault.test.partition("::")[0]).is_file()
