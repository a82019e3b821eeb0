"""What leaves today, and the web shops that have yet to hear of it."""

from builds.models import Build
from cobaltshop.selectors import records
from shipping.models import WriteBack
from workshop.declarations.panel import EVERYONE, Panel, Rows, Section

LEAVING = Panel(
    Section.LEAVING,
    # Those that nothing stops come first.
    query=Rows(
        records.builds_for_rows()
        .filter(place=Build.Place.LEAVING)
        .order_by("blocker", "-priority", "id")
    ),
    template="shipping/panels/leaving.html",
    roles=EVERYONE,
    see_all="board",
)
WRITE_BACKS = Panel(
    Section.WAITING,
    "Dispatches that a web shop has not been told of",
    query=Rows(WriteBack.objects.in_trouble().select_related("shipment__order")),
    template="shipping/panels/write_backs.html",
)
