"""How often strangers may do things."""

from dataclasses import dataclass
from datetime import timedelta

MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Limit:
    name: str
    times: int
    per: timedelta
    # It guards a page that stores nothing, so counting must not wait for anyone who does.
    for_reading: bool = False


QUESTIONS_PER_VISITOR = Limit("questions", 60, MINUTE, for_reading=True)
LEAD_TIMES_PER_VISITOR = Limit("quotes", 240, MINUTE, for_reading=True)
FORMS_PER_VISITOR = Limit("forms", 10, HOUR)
LOOK_UPS_PER_VISITOR = Limit("look-ups", 20, HOUR)
# An order may have 50 machines, and its buyer answers for each.
WORKLOADS_PER_VISITOR = Limit("workloads", 60, HOUR)
FORMS_PER_ORDER = Limit("order forms", 20, HOUR)
KEPT_FORMS_PER_VISITOR = Limit("kept forms", 20, HOUR)
# These hold however many addresses a flood comes from.
KEPT_FORMS = Limit("all kept forms", 100, HOUR)
STRANGERS_LOOK_UPS = Limit("all look-ups", 200, DAY)
ENQUIRIES = Limit("all enquiries", 500, DAY)
RESETS_PER_ACCOUNT = Limit("password resets", 3, HOUR)
LINKS_PER_CUSTOMER = Limit("links", 3, DAY)
# For each order or enquirer.
EMAILS = Limit("emails", 100, DAY)
ENQUIRY_ALERTS = Limit("enquiry alerts", 5, HOUR)
