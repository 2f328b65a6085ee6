"""Every format says the same, and keeps users' text as text."""
import csv
import html
import html.parser
import io
import re
import shutil

import pytest

from harness import COST, DATA

NAMES = ["<b>x</b>", "a|b", "=1+1", "std::vector<int>", "*c* `d` -8"]


@pytest.fixture
def awkward(project):
    def report(form):
        return project.buildoff("run", "--format", form).out

    project.study({name: {"env": {"COST": str(100 + 10 * i)}} for i, name in enumerate(NAMES)},
                  build="true", workloads={
                      "<i>w</i>": {"run": "echo cost $COST", "metric": COST,
                                   "params": {"n": ["@1", "2,5"]}},
                      "plain": {"run": "echo cost $COST", "metric": COST}})
    return report


class Page(html.parser.HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.attributes, self.texts = set(), set(), []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes.update(name for name, _ in attributes)

    def handle_data(self, data):
        self.texts.append(data)


def test_html_is_one_inert_file(awkward):
    text = awkward("html")
    page = Page(text)
    assert not page.tags & {"b", "i", "int", "script", "link", "img"} and "svg" in page.tags
    assert not page.attributes & {"src", "href"} and "url(" not in text and "nan" not in text
    assert set(NAMES) <= set(page.texts)


def test_markdown_tables_keep_their_columns(awkward):
    tables = [block.splitlines() for block in awkward("markdown").split("\n\n")
              if block.startswith("|")]
    cells = set()
    for table in tables:
        rows = [re.split(r"(?<!\\)\|", row) for row in table]
        assert len({len(row) for row in rows}) == 1 and "<" not in "".join(table)
        cells |= {html.unescape(re.sub(r"\\(.)", r"\1", c.strip())) for row in rows for c in row}
    assert set(NAMES) <= cells


def test_csv_has_raw_samples_every_parameter_and_no_formula(awkward):
    rows = list(csv.DictReader(io.StringIO(awkward("csv"))))
    assert all(None not in row and None not in row.values() for row in rows)
    assert not any(value.startswith(("=", "@")) for row in rows for value in row.values())
    samples = [row for row in rows if row["record"] == "sample" and row["variant"] == "'=1+1"]
    assert [(row["param_n"], row["value"]) for row in samples] == [
        (n, "120") for n in ("'@1", "2,5", "") for _ in range(2)]


@pytest.mark.parametrize("form", ["csv", "gobench"])
def test_stats_reads_our_own_exports_back(project, awkward, form):
    result = project.buildoff("stats", "-", "--format", "json", input=awkward(form))
    assert [v["name"] for v in result.json["variants"]] == NAMES
    assert [c["ratio"] for c in result.json["comparisons"]] == pytest.approx(
        [1.1, 1.2, 1.3, 1.4] * 3)


def test_gobench_lines_follow_the_format(awkward):
    for line in awkward("gobench").splitlines():
        assert re.fullmatch(r"[a-z]+: .+|Unit \S+ \S+|Benchmark[^a-z]\S*(?<!-\d) 1 \d+ ns/op", line)


def test_bmf_latency_is_in_nanoseconds(project, awkward):
    awkward("text")
    assert project.buildoff("report", "--format", "bmf").json["plain/a|b"] == {"latency": {
        "value": 110e6, "lower_value": 110e6, "upper_value": 110e6}}


@pytest.mark.parametrize("name", ["report.txt", "report.md", "report.html"])
def test_a_report_leads_with_the_answer_and_ends_with_the_method(project, name):
    shutil.copy(DATA / "stores/version-1.jsonl", project.path / "results.jsonl")
    project.buildoff("report", "results.jsonl", "-o", name)
    text = " ".join((project.path / name).read_text().split())
    answer, _, method = text.partition("Builds")
    assert answer.index("lto+pgo is faster than default") < answer.index("collatz")
    assert all(fact in method for fact in ("EPYC", "gcc 12", "Lockstep", "6 code layouts", "Seed"))
    if name.endswith("html"):
        assert all(plot in text for plot in (
            "Changes, with", "in run order", "between layouts", "against code size"))


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json", "csv", "gobench", "bmf"])
def test_a_saved_report_does_not_change_the_source(project, form):
    project.with_c_program().study().run("--format", form, "-o", "saved")
    assert project.run().built == []
