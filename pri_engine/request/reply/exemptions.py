"""The provisions that let a record be kept, in words for a letter. No lawyer has checked them."""

import re

from pri_engine.request.model import Law
from pri_engine.request.reply.wording import ReplyWording


def exemptions(law: Law, say: ReplyWording) -> dict[str, str]:
    """Each provision, with the purpose that it allows."""
    return dict(say.entry(f"exemptions.{law}"))


def purpose_of(law: Law, exemption: str, say: ReplyWording) -> str:
    """Empty for a provision that is not listed."""
    numbers = _numbers(exemption)
    return next((why for one, why in exemptions(law, say).items() if _numbers(one) == numbers), "")


def _numbers(provision: str) -> list[str]:
    """The same for "Art. 17(3)(b)" and "Art. 17 Abs. 3 lit. b DSGVO"."""
    return re.findall(r"\d+|\b[a-z]\b", provision.lower())
