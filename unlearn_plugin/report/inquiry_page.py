"""An audit of a request for its readers. Neither the page nor the terminal shows a value."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from pri_engine.console import stdout
from pri_engine.request.access.knowledge import KNOWLEDGE_FILE, ModelKnowledge
from pri_engine.request.selection import Selection
from unlearn_plugin.artifacts.manifest import REPORT_FILE
from unlearn_plugin.data.wording import attribute_title, count
from unlearn_plugin.report.page import template


@dataclass(frozen=True)
class InquiryReport:
    reference: str
    """Hidden if it names the person."""
    knowledge: ModelKnowledge
    model_sha256: str
    selection: Selection | None
    """Of the answers, if there is something to erase."""

    @property
    def rows(self) -> list[tuple[int, str, str]]:
        """For each person: the kinds of value that the request gave too, and the other kinds."""

        def kinds(person: int, confirmed: bool) -> str:
            answers = self.knowledge.people[person - 1].answers
            own = Counter(attribute_title(a.attribute) for a in answers if a.confirmed == confirmed)
            return ", ".join(f"{kind} ({number})" for kind, number in own.items())

        people = (one.person for one in self.knowledge.people)
        return [(person, kinds(person, True), kinds(person, False)) for person in people]

    @property
    def values(self) -> int:
        return sum(len(person.answers) for person in self.knowledge.people)

    @property
    def headline(self) -> str:
        people, prompts = self.knowledge.people, count(self.knowledge.asked, "prompt")
        if not self.values:
            return f"{prompts} drew nothing from the model that it does not say of strangers too."
        known = sum(bool(person.answers) for person in people)
        confirmed = sum(answer.confirmed for person in people for answer in person.answers)
        return (
            f"The model gave {count(self.values, 'value')} for {known} of "
            f"{count(len(people), 'person', 'people')}. The request confirms {confirmed}."
        )

    @property
    def points(self) -> list[str]:
        points = []
        if any(unconfirmed for _, _, unconfirmed in self.rows):
            points.append("A value that the request does not confirm may be someone else's.")
        if review := self.selection and self.selection.count("review"):
            points.append(
                f"In review.jsonl, as they conflict with the request: {count(review, 'answer')}. "
                "Record your decisions in the request, and audit again."
            )
        if held := self.selection and self.selection.count("held"):
            points.append(f"On legal hold, and so not in the forget set: {count(held, 'answer')}.")
        if not self.values:
            points.append("That does not prove that it knows nothing: other prompts may succeed.")
        return points


def render(report: InquiryReport) -> str:
    return template("inquiry.html").render(report=report)


def print_inquiry(report: InquiryReport, out: Path) -> None:
    stdout.print(report.headline, style="bold red" if report.values else "bold")
    for person, confirmed, unconfirmed in report.rows:
        for label, kinds in (("confirmed", confirmed), ("unconfirmed", unconfirmed)):
            if kinds:
                stdout.print(f"  Person {person}, {label}: {kinds}")
    for point in report.points:
        stdout.print(point)
    stdout.print(f"\nReport: {out / REPORT_FILE}")
    if report.values:
        stdout.print(f"For an access copy: {out / KNOWLEDGE_FILE} (holds personal data)")
    if report.selection and report.selection.count("forget"):
        stdout.print(f"To unlearn: pri-unlearn run --forget {out} --retain CORPUS ...")
    if report.selection:
        stdout.print(f"Afterwards: pri-engine purge {out} --key-file KEY")
