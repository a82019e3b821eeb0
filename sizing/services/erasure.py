"""Removes personal data from a customer's stored workloads."""

from collections.abc import Iterable
from dataclasses import replace

from sizing.assessor import Assessor
from sizing.catalogue import BUILT_IN
from sizing.models import Sizing


def erase(sizings: Iterable[Sizing], assessor: Assessor) -> None:
    """Keeps a model's name only if it is in the public catalogue.

    Any other name is free text that could identify someone, and the assessment repeats it.
    """
    public = {None, *BUILT_IN.names}
    for sizing in sizings:
        if sizing.declared.model not in public:
            nameless = replace(sizing.declared, model=None)
            sizing.workload = nameless.as_dict()
            sizing.assessment = assessor(nameless, sizing.item.machine.slug).as_dict()
        sizing.agreed = ""
        sizing.save()
