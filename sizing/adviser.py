"""Where stored advice names the adviser, so that it can follow a change of name."""

import re
from collections.abc import Mapping
from typing import Any

# These are all the sentences in `wording.py` and `guide.py` that have the name in them.
_NAME = re.compile(
    r"(?<=^Call ).+?(?=( before ordering)?: (as described,|our guide|this) )"
    r"|(?<=tell us more, or call ).+(?=\.$)"
    r"|(?<=offload set-up through with ).+?(?=( before ordering)?\.$)"
    r"|(?<=no figure for this job\. ).+(?= can advise\.$)",
    re.MULTILINE,
)


def renamed(text: str, name: str) -> str:
    return _NAME.sub(lambda _: name, text)


def renamed_in(assessment: Mapping[str, Any], name: str) -> dict[str, Any]:
    headlines = {key: renamed(assessment[key], name) for key in ("headline", "guide_headline")}
    reasons = [each | {"text": renamed(each["text"], name)} for each in assessment["reasons"]]
    return {**assessment, **headlines, "reasons": reasons}
