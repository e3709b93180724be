import pickle
from datetime import date
from typing import Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field

from pri_engine.yamlfile import FileProblems, load_yaml_model
from pri_engine.yamlfile.problems import MAX_PROBLEMS
from pri_engine.yamlfile.syntax import MAX_BYTES


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid")

    label: str
    share: float = Field(default=0, ge=0, le=1)


class Sample(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: Literal[1] = 1
    text: str | None = None
    either: str | list[str] = ""
    share: float = Field(default=0, ge=0, le=1)
    count: int = 0
    flag: bool = False
    day: date | None = None
    law: Literal["gdpr", "ccpa"] = "gdpr"
    kind: str = Field(default="", alias="class")
    parts: list[Part] = []
    named: dict[str, Part] = {}


@pytest.fixture
def load(tmp_path):
    def run(content, **options):
        path = tmp_path / "sample.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return load_yaml_model(path, Sample, **options)

    return run


@pytest.fixture
def problems(load):
    def run(content, **options):
        with pytest.raises(FileProblems) as raised:
            load(content, **options)
        return raised.value.problems

    return run


@pytest.mark.parametrize(
    "typed",
    ["1798.140", "02134", "NO", "on", "1e3", "0x1F", "12:30", "2026-01-31", "+1", "1_000", "Null"],
)
def test_text_stays_exactly_as_typed(load, typed):
    sample = load(f"text: {typed}\neither: [{typed}]\nnamed: {{{typed}: {{label: x}}}}")
    assert (sample.text, sample.either, list(sample.named)) == (typed, [typed], [typed])


def test_each_type_is_read_by_what_the_model_wants(load):
    sample = load(
        "share: '.5'\ncount: 010\nflag: Yes\nday: 2027-1-31\nlaw: CCPA\nclass: x\ntext: null\n"
        "either: one\nparts:\n  - {label: a, share: 1e-1}\nnamed:\n"
    )
    assert (sample.share, sample.count, sample.flag) == (0.5, 10, True)
    assert (sample.day, sample.law, sample.kind) == (date(2027, 1, 31), "ccpa", "x")
    assert (sample.text, sample.either, sample.named) == (None, "one", {})
    assert sample.parts == [Part(label="a", share=0.1)]


@pytest.mark.parametrize(
    ("typed", "column", "message", "fix"),
    [
        ("share: 0,8", 8, "decimal comma", "write 0.8"),
        ("parts: [{label: a, share: 0,8}]", 27, "decimal comma", "write 0.8"),
        ("parts: [{label: Art. 9, para 1}]", 17, "ends at the comma", "quotes"),
        ("share: 80%", 8, "percentage", "write 0.8"),
        ("share: .nan", 8, "finite number", "0.8"),
        ("share: NaN", 8, "finite number", "0.8"),
        ("share: 1e999", 8, "finite number", "0.8"),
        ("share: true", 8, "finite number", "0.8"),
        ("share: 1.5", 8, "out of range", "at most 1"),
        ("share: -1", 8, "out of range", "at least 0"),
        ("share:", 7, "no value", "remove the line"),
        ("shar: 0.9", 1, "'shar' is not a key", "did you mean 'share'?"),
        ("count: 2", 1, "given twice, first on line 1", "keep one"),
        (r'text: "\bEMP"', 7, "backslash", "single quotes"),
        (r'text: "EMP-\d{6}"', 7, "backslash", "single quotes"),
        (r'text: "C:\Users"', 7, "backslash", "single quotes"),
        (r'text: "\x1b[2J"', 7, "control character", "single quotes"),
        ("text: “Acme”", 7, "curly quotes", "straight quotes"),
        ("share: ‘0.8’", 8, "curly quotes", "straight quotes"),
        (r"either: [‘E\d{6}’]", 9, "curly quotes", "straight quotes"),
        ("day: 31/01/2027", 6, "must be a date", "2027-01-31"),
        ("day: 2027-02-30", 6, "not a day", "2027-01-31"),
        ("law: gdrp", 6, "not one of the choices", "did you mean 'gdpr'?"),
        ("law: ｇｄｐｒ", 6, "not one of the choices", "did you mean 'gdpr'?"),
        ("text: [a]", 7, "must be a single value", "one value"),
        ("parts: [{share: 1}]", 9, "lacks 'label'", "add"),
        ("text: Suite #4", 7, "ends at the #", "single quotes"),
        ("```", 1, "Markdown", "backticks"),
        ("text: 'open", 7, "never closed", "closing quote"),
        ("text: Note: this", 11, "colon", "single quotes"),
        ("text:x\nflag: no", 1, "no ': '", "space after the colon"),
        ("text: \x07", 7, "control character", "retype"),
        ("text: !!python/object/apply:os.getcwd []", 7, "tag", "remove"),
        ("version: 2\nnew_key: 1", 1, "version 2", "upgrade"),
        ("either: &a [*a]", 13, "refers to itself", "write the value out"),
    ],
)
def test_a_slip_gets_its_place_and_a_fix(problems, typed, column, message, fix):
    [problem] = problems(f"count: 1\n{typed}\n")
    assert (problem.place.line, problem.place.column) == (2, column)
    assert message in problem.message
    assert fix in problem.fix


def test_every_problem_is_listed_at_once_in_order(problems):
    found = problems("share: 2\nflg: yes\nparts:\n  - 5\n  - {label: a, share: 3}\n  - {}\nday: x")
    assert [problem.place.line for problem in found] == [1, 2, 4, 5, 6, 7]


@pytest.mark.parametrize("indent", ["\t", "\u3000\u3000"])
def test_each_oddly_indented_line_is_named_with_the_other_problems(problems, indent):
    found = problems(f"named:\n{indent}a: {{label: x}}\n{indent}b: {{label: y}}\nshare: 2\n")
    assert [(p.place.line, p.place.column) for p in found] == [(2, 1), (3, 1), (4, 8)]
    assert "ordinary spaces" in found[0].fix


def test_a_non_breaking_space_is_a_space(load):
    assert load("named:\n\u00a0\u00a0a:\u00a0{label: x}").named["a"].label == "x"


def test_a_tab_that_is_not_indentation_is_a_space(load):
    assert load("share:\t0.5\t# half\n\t\n\t# note\n").share == 0.5


@pytest.mark.filterwarnings("ignore:.*is not Unicode")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends_give_the_same_values(load, encoding, line_end):
    sample = load(f"text: §1798 – Zoë{line_end}share: 0.5{line_end}".encode(encoding))
    assert (sample.text, sample.share) == ("§1798 – Zoë", 0.5)


def test_a_code_page_is_never_guessed_without_a_word(load):
    with pytest.warns(UserWarning, match="sample.yaml: is not Unicode, and was read as gb18030"):
        assert load("text: 个人信息保护法".encode("gbk")).text == "个人信息保护法"


def test_anchors_and_merge_keys_work(load):
    sample = load("named:\n  a: &a {label: x, share: 0.5}\n  b: {<<: *a, label: y}\n")
    assert sample.named["b"] == Part(label="y", share=0.5)


ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{i}: &a{i} [{', '.join([f'*a{i - 1}'] * 9)}]\n" for i in range(1, 30)
)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ALIAS_BOMB, "too large"),
        (f"text: &a {'x' * 20_000}\neither: [{'*a,' * 1000}]", "too large"),
        ("#" * (MAX_BYTES + 1), "too large"),
        ("either: " + "[" * 5000, "nested"),
        ("# only a comment\n", "empty"),
        (b"{\\rtf1\\ansi share: 1}", "not plain text"),
        ("- a\n- b\n", "must be 'key: value' lines"),
    ],
    ids=lambda value: value[:12],
)
def test_a_file_that_cannot_be_used_is_refused_whole(problems, content, message):
    [problem] = problems(content)
    assert message in problem.message


def test_a_flood_of_problems_is_cut_short_and_says_so(problems):
    found = problems("".join(f"key{i}: 1\n" for i in range(1000)))
    assert len(found) == MAX_PROBLEMS + 1
    assert "the rest are not listed" in found[-1].message


@pytest.mark.parametrize(
    "content",
    [
        "Okafor: 1",
        "named: {Okafor: 1}",
        "named: {Okafor: {label: a}, Okafor: {label: b}}",
        "named: {Okafor: {}}",
        "parts: [{label: Maya, Okafor}]",
        "share: 536,22",
        "law: Okafor",
        "text: *Okafor",
        "text: !Okafor x",
        "text: “Okafor”",
        "text: 'Maya' Okafor",
    ],
)
def test_private_messages_repeat_nothing_from_the_file(problems, content):
    said = " ".join(p.message + p.fix for p in problems(content, private=True))
    assert "Okafor" not in said
    assert "536" not in said


def test_the_error_survives_a_trip_to_another_process(problems):
    error = FileProblems(problems("share: 2\ncount: x"))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)
    assert "sample.yaml:1:8: 'share' is out of range\n    fix: make it at most 1" in str(error)
