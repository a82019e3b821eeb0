"""What both HTTP servers hold a request to, and which of their threads it may use."""

MAX_REQUEST_BYTES = 30_000_000
MAX_CONNECTIONS = 500
# Unfinished uploads wait in temporary files, which must not be able to fill the disk.
MAX_UNFINISHED_BYTES = 150_000_000
# A request may fall this far behind the slowest rate, or be silent for this long.
PATIENCE_S = 15
SLOWEST_BYTES_PER_S = 2_000
# A download can seem to stop for a long while, as the network's own buffers drain.
DOWNLOAD_PATIENCE_S = 120
MAX_UNREAD_BYTES = 1_000_000
# The sizing questions are posted, but they store nothing.
_POSTS_THAT_READ = ("/sizing/", "/api/v1/sizing/")
# These seldom need the shop's lock, and Shopify waits only five seconds.
_REPORTS = ("/hooks/shopify", "/hooks/woocommerce", "/api/v1/bench/report/")

POOLS, THREADS_EACH = ("public", "staff", "reports", "changes"), 4
TOO_LARGE = "Nothing was stored. The shop takes files of up to 20 MB."


def pool_for(method: str, path: str, has_token: bool) -> str:
    """A change can wait a long time for the shop's lock, so readers have threads of their own."""
    if path.startswith(_REPORTS):
        return "reports"
    if method not in ("GET", "HEAD") and path not in _POSTS_THAT_READ:
        return "changes"
    return "staff" if path.startswith("/admin/") or has_token else "public"
