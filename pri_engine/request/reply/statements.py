"""What a letter may say of a request, sentence by sentence. Each rests on the case's files.

They are drawn from this request's own part of a case and of a run, so that nothing of another
request can reach them.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pri_engine.records.output import file_sha256
from pri_engine.request.register.files import remembered
from pri_engine.request.register.matter import Matter
from pri_engine.request.reply.wording import ReplyWording
from pri_engine.request.selection import kept_by_purge

# The letter counts the request's own holds and doubts, and says nothing of earlier requests.
_OF_OTHER_REQUESTS = ("on_hold", "in_review", "not_tested_again")
_WITHOUT_A_CODE = ("On legal hold", "In review")  # the same, in a report of the first release


@dataclass
class Statements:
    matter: Matter
    say: ReplyWording

    @cached_property
    def holds(self) -> dict[str, int]:
        """The records that each exemption of this request keeps."""
        held: Counter[str] = Counter()
        for hold in self.matter.selection.holds if self.matter.selection else ():
            held[hold.exemption] += hold.records
        return +held

    @property
    def model(self) -> str:
        """The run's verdict. Quick checks that pass do not show that the model forgot."""
        run = self.matter.run
        if run is None:
            return "waiting"
        if run.has_failed and run.report.verdict != "leaks":
            return "failed"
        return run.report.verdict if run.is_verified or run.has_failed else "unverified"

    @property
    def tested_on(self) -> str:
        return self.say.day(self.matter.run.report.created) if self.matter.run else ""

    @property
    def outcome(self) -> str:
        """Whether the request was met, which the CCPA wants said outright (11 CCR 7022(e))."""
        matter = self.matter
        if matter.is_by_hand or not (matter.theirs or self.kept or self._unfinished):
            return ""
        if matter.selection is None or not matter.theirs:
            return self.say("outcome.not_met")
        return self.say("outcome.in_part" if self.kept or self._unfinished else "outcome.met")

    @property
    def done(self) -> list[str]:
        matter, say, request = self.matter, self.say, self.matter.request
        if matter.is_by_hand:
            return [request.closed_because or say("done.by_hand")]
        if matter.selection is None:
            return []
        if not matter.theirs:
            is_none = not (matter.count("held") or matter.count("review"))
            return [say("done.no_record" if is_none else f"done.no_{request.type}"), *self._asked]
        if request.type == "access":
            return [say("done.access", matter.theirs), say("done.withheld"), *self._asked]
        forgot = [say("done.forgot", day=self.tested_on)] if self.model == "passed" else []
        recipients = [say("done.recipients")] if request.law == "gdpr" else []
        return [say("done.erasure", matter.theirs), *forgot, *recipients]

    @cached_property
    def kept(self) -> list[str]:
        say, request, kept = self.say, self.matter.request, []
        for exemption, count in self.holds.items():
            purpose = say.purpose(request, exemption)
            key = f"kept.{request.type}{'_because' if purpose else ''}"
            kept.append(say(key, count, exemption=exemption, purpose=purpose))
        elsewhere = self.matter.selection.held_elsewhere if self.matter.selection else 0
        if rest := max(elsewhere, self.matter.count("held") - sum(self.holds.values())):
            kept.append(say("kept.elsewhere", rest))
        if kept and request.type == "erasure":
            kept += (say(key) for key in (f"kept.{request.law}", "kept.model") if say.entry(key))
        return kept

    @property
    def still_open(self) -> list[str]:
        reason = "" if self.matter.is_by_hand else self.matter.request.closed_because
        points = [*self._unfinished, *self.caveats]
        return [*points, self.say("open.closed_because", reason=reason)] if reason else points

    @cached_property
    def caveats(self) -> list[str]:
        """Every one of the report's. One that this language has no words for is quoted."""
        caveats = self.matter.run.caveats if self.matter.run and self.matter.theirs else []
        return [
            self.say(f"caveats.{one.code}", one.count or 0, of=one.of)
            if one.code and self.say.entry(f"caveats.{one.code}")
            else self.say("open.quoted", text=one.text)
            for one in caveats
            if one.code not in _OF_OTHER_REQUESTS and not one.text.startswith(_WITHOUT_A_CODE)
        ]

    @property
    def on_file(self) -> list[str]:
        """What remains of the request itself, and why."""
        matter, purge = self.matter, self.matter.batch.purge
        if not (matter.selection and (matter.count("forget") or matter.audit_runs)):
            return []
        kinds = (one.kind for one in kept_by_purge([matter.selection], bool(purge and purge.final)))
        kept = [self.say(f"file.{kind}") for kind in kinds if self.say.entry(f"file.{kind}")]
        return [self.say("file.purged" if purge else "file.not_purged"), *kept]

    @property
    def remedies(self) -> list[str]:
        say, request = self.say, self.matter.request
        company = self.matter.workspace.company.facts_in(say.code)
        more = ("authority", "contact") if request.law == "gdpr" else ("contact",)
        named = [
            say(f"remedies.{key}", value=company[key].rstrip(".。")) for key in more if company[key]
        ]
        return [say(f"remedies.{request.law}"), *named]

    @cached_property
    def old_corpus_remains(self) -> bool:
        """Unless each file is gone, or is now a corpus that was written without these records."""
        if (selection := self.matter.selection) is None or not selection.corpus:  # read from a pipe
            return True
        later = (one.selection for one in self.matter.batch.erased if one.selection)
        cases = [selection, *(one for one in later if selection.reference in one.previous)]
        clean = {file.sha256 for case in cases for file in case.outputs}
        paths = (Path(file.path) for file in selection.corpus)
        return any(path.is_file() and remembered(file_sha256, path) not in clean for path in paths)

    @property
    def _asked(self) -> Iterator[str]:
        """What the model itself said, where no run has tested it."""
        if (knowledge := self.matter.knowledge) is None:
            yield self.say("done.model_not_asked")
        elif not self.matter.model_answers:
            yield self.say("done.model_knew_nothing", day=self.say.day(knowledge.created))
        elif self.matter.request.type == "access":
            yield self.say("done.model_in_copy", day=self.say.day(knowledge.created))

    @cached_property
    def _unfinished(self) -> list[str]:
        matter, say, selection = self.matter, self.say, self.matter.selection
        if selection is None:
            return [] if matter.is_by_hand else [say("open.not_searched")]
        is_erasure = matter.request.type == "erasure"
        points = {
            "out_of_date": matter.changes,
            "undecided": matter.count("review"),
            "unreadable": selection.failed or selection.unread_files,
            "old_corpus": selection.removed and self.old_corpus_remains,
            "model_knows": is_erasure and not matter.theirs and matter.model_answers,
        }
        keys = [key for key, is_so in points.items() if is_so]
        if is_erasure and matter.theirs and self.model != "passed":
            keys.append(self.model if say.entry(f"open.{self.model}") else "incomplete")
        return [say(f"open.{key}", matter.count("review"), day=self.tested_on) for key in keys]
