"""company.yaml: what the company enters once, for every letter and access copy."""

from collections.abc import Mapping
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from pri_engine.request.law import Law
from pri_engine.request.register.files import locked, remembered, text_of, write_text
from pri_engine.yamlfile import load_yaml_model
from pri_engine.yamlfile.editing import with_value

COMPANY_FILE = "company.yaml"
DISCLOSED = ("purposes", "recipients", "retention", "source", "automated_decisions", "transfers")
"""What GDPR Art. 15(1) and (2) ask for, beside the data and the person's rights."""
_REQUIRED: dict[Law, tuple[str, ...]] = {
    "gdpr": DISCLOSED[:5],
    "ccpa": ("purposes", "recipients", "source"),
    "pipl": (),
}
_NEW_FILE = "# For letters and access copies. The desk's page Company edits it.\nversion: 1\n"
_DEEPEST_CASE = 3


class CompanyFacts(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    name: str | None = Field(default=None, title="Company", description="It signs the letters.")
    contact: str | None = Field(
        default=None, title="Contact", description="Where people can write about their data."
    )
    authority: str | None = Field(
        default=None, title="Supervisory authority", description="Where they can complain."
    )
    purposes: str | None = Field(
        default=None, title="Purposes", description="Why you process the data. Art. 15(1)(a)."
    )
    recipients: str | None = Field(
        default=None, title="Recipients", description="Who is given it. Art. 15(1)(c)."
    )
    retention: str | None = Field(
        default=None, title="Retention", description="How long you keep it. Art. 15(1)(d)."
    )
    source: str | None = Field(
        default=None, title="Source", description="Where it comes from. Art. 15(1)(g)."
    )
    automated_decisions: str | None = Field(
        default=None,
        title="Automated decisions",
        description="Any that you make with it, or that you make none. Art. 15(1)(h).",
    )
    transfers: str | None = Field(
        default=None,
        title="Transfers abroad",
        description="The countries and safeguards, if there are any. Art. 15(2).",
    )


class Company(CompanyFacts):
    version: Literal[1] = 1
    key_file: str | None = Field(default=None, description="The key of the purged cases.")
    translations: dict[str, CompanyFacts] = Field(default_factory=dict)

    def facts_in(self, language: str) -> dict[str, str]:
        """A fact with no translation stands as it was first entered."""
        translated = self.translations.get(language, CompanyFacts())
        return {
            key: getattr(translated, key) or getattr(self, key) or ""
            for key in CompanyFacts.model_fields
        }

    def missing_for(self, law: Law) -> list[str]:
        """The facts that an answer to an access request needs, and that nobody has entered."""
        return [key for key in _REQUIRED[law] if not getattr(self, key)]


def read_company(folder: Path) -> Company:
    path = folder / COMPANY_FILE
    return remembered(load_yaml_model, path, Company) if path.is_file() else Company()


def company_of_case(case: Path) -> Company:
    """From the case's own folder, or the nearest above it."""
    folders = [case.absolute(), *case.absolute().parents[:_DEEPEST_CASE]]
    return read_company(next((one for one in folders if (one / COMPANY_FILE).is_file()), case))


def save_company(folder: Path, values: Mapping[str, str], translation: str = "") -> None:
    """`translation` is the language of these values, unless they are the first-entered ones."""
    path, within = folder / COMPANY_FILE, ("translations", translation) if translation else ()
    with locked(path):
        text = text_of(path) or _NEW_FILE
        for key, value in values.items():
            text = with_value(text, (*within, key), " ".join(value.split()) or None)
        write_text(path, text)
