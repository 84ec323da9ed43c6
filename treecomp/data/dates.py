"""Dates and timestamps as people write them."""

import re
from datetime import UTC, date, datetime, timedelta
from functools import lru_cache

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:length]: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for length in (3, 4, None)
}
_CENTURY_PIVOT = 69  # As POSIX has it: 68 is 2068 and 69 is 1969.
_LONGEST = 60
_SERIAL_ZERO = datetime(1899, 12, 30)

_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?", re.ASCII)
_TIME = (
    r"(?:,?[ T]+(?P<hour>\d\d?)(?P<clock>:\d\d(?::\d\d(?:[.,]\d+)?)?)"
    r" ?(?P<half>[ap]m)? ?(?P<zone>Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)?)?"
)
_FORMS = [
    re.compile(form + _TIME, re.ASCII | re.IGNORECASE)
    for form in (
        r"(?P<year>\d{4})(?P<gap>[-/.])(?P<month>\d\d?)(?P=gap)(?P<day>\d\d?)",
        r"(?P<year>\d{4})年(?P<month>\d\d?)月(?P<day>\d\d?)日",
        # With dots or dashes, a short year needs a stricter form: 1.2.10 is a version.
        r"(?P<day>\d\d)\.(?P<month>\d\d)\.(?P<year>\d\d)",
        r"(?P<first>\d\d)-(?P<second>\d\d)-(?P<year>\d\d)",
        r"(?P<first>\d\d?)(?P<gap>[-.])(?P<second>\d\d?)(?P=gap)(?P<year>\d{4})",
        r"(?P<first>\d\d?)/(?P<second>\d\d?)/(?P<year>\d{4}|\d\d)",
        r"(?P<day>\d\d?)[- ]?(?P<month>[a-z]{3,9})\.?[- ]?(?P<year>\d{4}|\d\d)",
        r"(?P<month>[a-z]{3,9})\.? (?P<day>\d\d?),? (?P<year>\d{4})",
    )
]


@lru_cache(2**14)  # Every batch of a file brings the same dates again.
def read_date(text: str) -> tuple[datetime | None, datetime | None]:
    """The text's moment with the day first and with the month first, if it has one."""
    text = text.strip()
    if _ISO.fullmatch(text) and (moment := _from_iso(text)):
        return moment, moment
    for form in _FORMS if len(text) <= _LONGEST else ():
        if found := form.fullmatch(text):
            parts = found.groupdict()
            if "first" not in parts:
                moment = _moment(parts, parts["day"], parts["month"])
                return moment, moment
            first, second = parts["first"], parts["second"]
            return _moment(parts, first, second), _moment(parts, second, first)
    return None, None


def read_date_number(text: str) -> datetime | None:
    """The date of a spreadsheet's serial number, of `20240131`, or of ISO text."""
    text = text.strip()
    if re.fullmatch("[0-9]{5}", text):
        return _SERIAL_ZERO + timedelta(int(text))
    return (
        _from_iso(text)
        if re.fullmatch("[0-9]{8}", text) or _ISO.fullmatch(text)
        else None
    )


def _moment(parts: dict[str, str], day: str, month: str) -> datetime | None:
    year = int(parts["year"])
    if len(parts["year"]) == 2:
        year += 2000 if year < _CENTURY_PIVOT else 1900
    number = int(month) if month.isdigit() else _MONTHS.get(month.lower(), 0)
    iso = f"{year:04}-{number:02}-{int(day):02}"
    if parts["hour"]:
        hour = int(parts["hour"])
        if parts["half"] and hour <= 12:
            hour = hour % 12 + 12 * (parts["half"].lower() == "pm")
        zone = parts["zone"] or ""
        iso += f"T{hour:02}{parts['clock']}{'' if zone.isalpha() else zone}"
    return _from_iso(iso)


def _from_iso(text: str) -> datetime | None:
    try:
        return as_moment(datetime.fromisoformat(text))
    except ValueError, OverflowError:
        return None


def short_text(moment: datetime) -> str:
    """As ISO text, with no time if it is midnight."""
    return str(moment).removesuffix(" 00:00:00")


def as_moment(value: date) -> datetime:
    """A date or timestamp as rules compare it: naive, in UTC, to the microsecond."""
    if not isinstance(value, datetime):
        return datetime(value.year, value.month, value.day)
    if value.tzinfo:
        value = value.astimezone(UTC)
    return datetime.combine(value.date(), value.time())
