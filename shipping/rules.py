"""What may be done about a write-back, and when. `queries/dispatch_gate.py` says what may leave."""

from shipping.models import WriteBack
from workshop.declarations.allowed import Allowed

DISMISS = Allowed[WriteBack](
    lambda job: job.status in WriteBack.UNFINISHED, "This is already {0.status}."
)
