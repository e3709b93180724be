"""When an answer is due. Dates are never moved past a weekend or holiday, so they err early."""

import calendar
from datetime import date, timedelta

import numpy

from pri_engine.request.law import CITATIONS, Law, Right
from pri_engine.request.selection import Deadline


def deadline(law: Law, received: date, right: Right = "erasure") -> Deadline:
    if law == "gdpr":
        return Deadline(
            due=_months_later(received, 1),
            extended=_months_later(received, 3),
            explanation="One calendar month from receipt, extendable by two more.",
            citation="GDPR Art. 12(3)",
        )
    if law == "ccpa" and right in ("objection", "restriction"):
        return Deadline(
            due=numpy.busday_offset(received, 15, roll="backward").item(),
            extended=None,
            explanation="15 business days to stop a sale, or to limit a use.",
            citation="11 CCR 7026 and 7027",
        )
    if law == "ccpa":
        return Deadline(
            due=received + timedelta(days=45),
            extended=received + timedelta(days=90),
            explanation="45 days from receipt, extendable by 45 more. "
            "Acknowledge within 10 business days.",
            citation="11 CCR 7021",
        )
    return Deadline(
        due=None,
        extended=None,
        explanation="PIPL states no deadline.",
        citation=CITATIONS[right][law],
    )


def _months_later(start: date, months: int) -> date:
    """The same day of a later month, or that month's last day if it is shorter."""
    year, month = divmod(start.year * 12 + start.month - 1 + months, 12)
    return date(year, month + 1, min(start.day, calendar.monthrange(year, month + 1)[1]))
