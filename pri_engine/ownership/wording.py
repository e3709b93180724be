"""The words that say whom a sentence is about, in English, German and Chinese.

A pattern with the flag `r` is matched backwards, with `stands_before`.
"""

import regex

_ACQUAINTANCES = r"neighbou?r|friend|colleague|co-?worker|relative"
_RELATIVES = (
    rf"{_ACQUAINTANCES}|boss|manager|landlord|landlady|roommate|(?:flat|house)mate|partner|spouse"
    r"|wife|husband|ex|fianc[eé]e?|(?:girl|boy)friend|sister|brother|sibling|mother|father|m[ou]m"
    r"|dad|parent|daughter|son|child(?:ren)?|kid|baby|aunt|uncle|cousin|niece|nephew|carer|guardian"
    r"|grand(?:ma|pa|mother|father|parent|son|daughter|child)|depend[ae]nt"
)
_CUSTOMERS = r"customer|user|member|caller|guest|person|patient|client|tenant|employee"
_PERSONS = (
    rf"{_CUSTOMERS}|(?:account )?holder|m[ae]n|wom[ae]n|lady|guy|boy|girl|people|resident|student"
    r"|victim|applicant|owner"
)
_NO_LABEL = r"(?! (?:id|no|number|ref\w*|record|file|account|portal|name|service|support|care)\b)"
TITLE = r"(?:(?:mrs?|ms|miss|dr|herrn?|frau)\.? )?"

RELATION = regex.compile(
    rf"(?i)(?:\b(?:my|our|your|his|her|their)|['’]s) (?:\w+[ -])??(?:{_RELATIVES})s?\b"
    rf"|\b(?:my|our|his|her) (?:patient|client|tenant|employee)s?\b{_NO_LABEL}"
    rf"|\ban? (?:{_ACQUAINTANCES})\b|\bsome(?:one|body) else\b"
    rf"|\b(?:another|other|previous|last|next|different|second|linked|joint) (?:{_PERSONS})s?\b"
    rf"{_NO_LABEL}"
    r"|\b(?:[mds]ein|ihr|unser)\w{0,2} (?:nachbar|kolleg|freund|schwester|bruder|mutter|vater|sohn"
    r"|tochter|(?:ehe)?(?:mann|frau)|kind|chef|mandant)\w{0,3}\b"
    r"|[我您你他她]的?(?:邻居|朋友|同事|妻子|丈夫|老婆|老公|儿子|女儿|孩子|[父母]亲|爸爸?|妈妈?"
    r"|哥哥?|姐姐?|弟弟?|妹妹?)"
)
# Someone who is only described may be the requester, or anyone.
DESCRIBED = regex.compile(
    r"(?i)(?<!\b(?:am|['’]m|as|bin) )\b(?:(?:an?|the|this|that|one|some) (?:\w+ )??"
    rf"(?:{_PERSONS})s?\b{_NO_LABEL}|some(?:one|body)\b|jemand\w*"
    r"|(?:ein|der|die)\w{0,2} (?:mann|frau|kund|patient)\w{0,2}\b)"
    r"|有人|[一那这][位个名](?:客户|顾客|患者|病人|用户|人)"
)
# Staff write this of the requester.
THE_CUSTOMER = regex.compile(rf"(?i)(?:the|this) (?:{_CUSTOMERS})\b|(?:der|die) (?:kund|patient)")
SAYS_MORE = regex.compile(r"(?i)(?: \w+){0,3}? (?:who|with|has|had|is|was|suffers|hat|ist)\b")
RELATIVES_FIELD = regex.compile(
    rf"(?i)(?<![a-z])(?:emergency|kin|recipient|beneficiary|(?:{_RELATIVES})s?)(?![a-z])"
)
STAFF_FIELD = regex.compile(r"(?i)agent|assign|staff|operator|handled")
CONTACT_FIELD = regex.compile(r"(?i)(?:mail|phone|mobile|\btel|username|handle|contact)[^.]*$")
CUSTOMER_FIELD = regex.compile(
    rf"(?i)(?:^|\.)(?:(?:{_CUSTOMERS}|sender|author|from)[._ ]?(?:name|e-?mail)?|e-?mail|name)$"
)

FIRST_PERSON = regex.compile(
    r"(?i)\b(?:(?P<owns>my|mine|me(?= (?:at|on)\b)|i(?= can be (?:reached|contacted))|mein\w{0,2}"
    r"|m(?:ich|ir)(?= unter))|i|ich)\b|(?P<owns>我(?=的|电话|手机|邮箱))|我"
)
SECOND_PERSON = regex.compile(
    r"(?i)\b(?:(?P<owns>yours?|you(?= (?:at|on)\b)|dein\w{0,2}|(?-i:Ihre?[mnr]?))"
    r"|(?<!thank )you|du)\b|(?P<owns>[您你]的)|[您你](?!好)"
)
THIRD_PERSON = regex.compile(
    r"(?i)\b(?:s?he|his|hers?|him|their|er|seine[mnr]?|(?-i:ihre[mnr]?)|sie(?= (?:hat|ist|wohnt)))"
    r"\b|(?<!其)[他她]"
)

INTRODUCTION = regex.compile(
    r"(?ir)(?:\b(?:i['’]?m|i am|name(?: is|['’]s)|this is|it['’]s|is under|ich bin|ich heiße"
    rf"|name ist|hier ist):? {TITLE}|我是|我叫|\bi, "
    rf"|\b(?:regards|sincerely|faithfully|yours|cheers|best|grüßen?),?\s+{TITLE}"
    r"|\bthank(?:s| you)[,.!]?\n\s*)"
)
INTRODUCTION_AFTER = regex.compile(r" (?:here|speaking)\b")
GREETING = regex.compile(
    r"(?ir)\b(?:hi|hello|hey|dear|thanks|thank you|sorry|welcome|hallo|danke|liebe|geehrter?)"
    rf",? {TITLE}"
)
MINE = regex.compile(r"(?ir)\b(?:my (?:[\w-]+ ){1,3}?(?:is )?|me (?:at|on) )")
CLAUSE_START = regex.compile(
    r"(?ir)(?:^|[.!?,;:\n。，；\"“(]|\b(?:and|but|that|because|when|while|so|does|did|is|und|aber))"
    rf"\s*{TITLE}"
)
IS_SUBJECT = regex.compile(
    r"(?i)['’]s?\W|[的患有住]|,? (?:who|whose|has|had|is|was|lives|suffers|can be|hat|ist|wohnt)\b"
)
VALUE_FOLLOWS = regex.compile(r"\s*[(:<]|,? (?:at|on) ")
POINTS_BACK = regex.compile(rf"(?ir)\b(?:of|for|to|is|was|von|für) {TITLE}")
JOINED = regex.compile(r"(?: \p{Lu}\w*)*[\s,]*(?:and|or|und|oder|[&和与,])\s*")
LAST_CLAUSE = regex.compile(r"(?ir)(?:(?![,;，；\n]|\b(?:and|but|und|aber)\b).)*")
COMMA = regex.compile(r"[,;，；]")
QUOTES = regex.compile(r"[:：\"“„]")
PARAGRAPH_END = regex.compile(r"\n\s*\n")
SENTENCE_END = regex.compile(r"(?<!\b(?:Mrs?|Ms|Dr|St|\p{Lu}))[.!?]\s+|[。！？]|\n\s*\n")


def stands_before(pattern: regex.Pattern[str], text: str, position: int) -> bool:
    return pattern.match(text, 0, position) is not None
