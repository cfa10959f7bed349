"""How often the checker names the slip that was made, and how often it names one for no reason."""

import sys
from pathlib import Path

from harness import header, row

sys.path.append(str(Path(__file__).parent.parent))
from slips import KINDS, arbitrary_numbers_diagnosed, first_named

header("The wrong claim is", "Claims", "Its slip is named first", "Another is", "None is")
for digits in (None, 6, 4, 3):
    pairs = [(kind, named) for kind in KINDS for named in first_named(kind, digits, seeds=60)]
    right = sum(kind == named for kind, named in pairs) / len(pairs)
    none = sum(named is None for _, named in pairs) / len(pairs)
    shares = (f"{abs(share):.1%}" for share in (right, 1 - right - none, none))
    row(f"a number of {digits} digits" if digits else "a formula", len(pairs), *shares)
share = arbitrary_numbers_diagnosed(2000)
row("an arbitrary number of 4 digits", "2,000", "", f"{share:.1%}", f"{1 - share:.1%}")
