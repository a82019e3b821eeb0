from workshop.models.backups import Erasure, SecondPlace
from workshop.models.base import Permanent, PermanentManager, PermanentQuerySet, Versioned
from workshop.models.blobs import Blob
from workshop.models.sheets import SheetAnswers
from workshop.models.shop import Logo, TimeOff, Workshop
from workshop.models.staff import Role, User
from workshop.models.upkeep import ApiReply, Submission, SweepRun, Tally

__all__ = [
    "ApiReply",
    "Blob",
    "Erasure",
    "Logo",
    "Permanent",
    "PermanentManager",
    "PermanentQuerySet",
    "Role",
    "SecondPlace",
    "SheetAnswers",
    "Submission",
    "SweepRun",
    "Tally",
    "TimeOff",
    "User",
    "Versioned",
    "Workshop",
]
