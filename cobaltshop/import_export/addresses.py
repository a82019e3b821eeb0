"""An address that a sheet has in one cell."""

import re
from collections.abc import Mapping

_POSTCODE = re.compile(r"\b[A-Z]{1,2}\d[A-Z\d]? ?\d[A-Z]{2}$", re.IGNORECASE)
_COUNTRY = re.compile(r"uk|gb|united kingdom|england|scotland|wales|northern ireland", re.I)
# A parcel needs no county, and one must not be taken for the town.
_COUNTY = re.compile(
    r".*(shire|yorks|sussex|glamorgan|midlands|lothian)|(co\.?|county|greater) .*|"
    r"tyne (and|&) wear|"
    r"cornwall|cumbria|devon|dorset|essex|kent|merseyside|middlesex|norfolk|northumberland|"
    r"rutland|somerset|suffolk|surrey|isle of wight|fife|angus|moray|highlands?|powys|gwynedd|"
    r"ceredigion|dyfed|gwent|clwyd|(isle of )?anglesey|ynys m.n|torfaen|blaenau gwent|"
    r"rhondda cynon taf+|neath port talbot|(scottish )?borders|argyll( (and|&) bute)?|caithness|"
    r"dumfries (and|&) galloway|perth (and|&) kinross|inverclyde|sutherland|orkney|shetland|"
    r"western isles|strathclyde|tayside|grampian|down|fermanagh|tyrone|avon|cleveland|"
    r"(north |south )?humberside|westmorland|cumberland|middx|northants|glos|worcs|warks|salop|"
    r"beds|berks|bucks|cambs|hants|herts|lancs|leics|lincs|notts|oxon|staffs|wilts",
    re.IGNORECASE,
)


def completed(address: Mapping[str, str | None]) -> dict[str, str | None]:
    """Takes a missing town or postcode from the end of the address's lines."""
    town, postcode = address["town"], address["postcode"]
    if town and postcode:
        return {name: text and re.sub(r",?\s*\n\s*", ", ", text) for name, text in address.items()}
    text = ",".join(filter(None, [address["line1"], address["line2"]]))
    parts = [part for line in re.split(r"[,\n]", text) if (part := line.strip())]
    if len(parts) > 1 and _COUNTRY.fullmatch(parts[-1]):
        parts.pop()
    if parts and (found := _POSTCODE.search(parts[-1])):
        postcode, rest = postcode or found[0], parts.pop()[: found.start()].strip()
        parts += filter(None, [rest])
    if not town and len(parts) > 1 and _COUNTY.fullmatch(parts[-1]):
        parts.pop()
    if not town and len(parts) > 1:
        town = parts.pop()
    line1, line2 = ", ".join(parts[:1]), ", ".join(parts[1:])
    return {"line1": line1, "line2": line2, "town": town, "postcode": postcode}
