"""A study's claims, judged."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from sandlot.evaluation.statistics import Estimate, estimate_mean
from sandlot.experiments.studies.study import Claim, Results, Study, Verdict
from sandlot.reports.pages import Block, Heading, Page, Paragraph, Table


class Finding(NamedTuple):
    heading: str
    claim: Claim
    ours: Estimate
    verdict: Verdict


@dataclass(frozen=True)
class Outcome:
    """Shows its report in a notebook."""

    name: str
    quick: bool
    report: Path
    study: Study = field(repr=False)
    results: Sequence[Results] = field(repr=False)
    notes: Sequence[str] = ()
    """What its trials had to say, such as that nothing was learned."""

    def findings(self) -> list[Finding]:
        found = []
        for heading, claims in self.study.claims.items():
            for claim in claims:
                measures = [claim.measure(results) for results in self.results[: claim.seeds]]
                ours = estimate_mean(measures, claim.bounds)
                verdict = Verdict.NONE if self.quick else claim.verdict(ours)
                found.append(Finding(heading, claim, ours, verdict))
        return found

    def caveat(self) -> str:
        if self.quick:
            return "This was a quick run, far smaller than the paper's: it is no verdict."
        return f"Ours are means with 95% intervals over {len(self.results)} seeds."

    def tables(self) -> dict[str, Table]:
        findings, headings = self.findings(), ["Claim", "Paper", "Holds if", "Ours", "Verdict"]
        return {
            heading: Table(
                headings,
                [
                    (it.claim.text, it.claim.paper, it.claim.test, it.ours, it.verdict)
                    for it in findings
                    if it.heading == heading
                ],
            )
            for heading in self.study.claims
        }

    def as_json(self) -> dict[str, Any]:
        claims = [
            {
                "heading": it.heading,
                "claim": it.claim.text,
                "paper": it.claim.paper,
                "holds_if": it.claim.test,
                "ours": it.ours.as_json(),
                "verdict": it.verdict.value,
            }
            for it in self.findings()
        ]
        about = {"study": self.name, "quick": self.quick, "seeds": len(self.results)}
        return {
            **about,
            "note": self.caveat(),
            "notes": list(self.notes),
            "report": str(self.report),
            "claims": claims,
        }

    def page(self) -> Page:
        rule = (
            "A claim is reproduced if the whole interval passes its test, not reproduced if none "
            "of it does, and otherwise inconclusive."
        )
        blocks: list[Block] = [Paragraph(self.study.source), Paragraph(f"{self.caveat()} {rule}")]
        for heading, table in self.tables().items():
            blocks += [Heading(heading), table]
        if self.notes:
            blocks += [Heading("Notes on the trials"), *map(Paragraph, self.notes)]
        return Page(self.study.title, [*blocks, *self.study.illustrate(self.results)])

    def _repr_html_(self) -> str:
        return self.page()._repr_html_()
