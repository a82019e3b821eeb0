"""What builders can do to one run of the stress test."""

from typing import Any

from django import forms

from builds.evidence.findings import Finding, describe_problems
from builds.evidence.logs import MAX_LOG_BYTES, TOOLS
from builds.models import Log, StressTest
from builds.rules import setbacks
from cobaltshop.admin.links import page_of
from cobaltshop.workflows import bench, checking
from workshop.declarations.action import Action, ActionSet, Button
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.errors import Invalid
from workshop.forms import TextArea
from workshop.models import Role


class ResultForm(ActionForm):
    result = forms.TypedChoiceField(
        choices=[("", "Choose…"), *StressTest.Result.choices], coerce=StressTest.Result
    )
    note = TextArea("What did you see?", required=False)


class LogForm(ActionForm):
    tool = forms.ChoiceField(choices=[("", "Choose…"), *((tool, tool) for tool in TOOLS)])
    file = forms.FileField(required=False, help_text="Up to 10 MB.")
    text = forms.CharField(label="Or paste it", required=False, widget=forms.Textarea({"rows": 8}))

    def arguments(self) -> dict[str, Any]:
        tool, file, text = (self.cleaned_data[name] for name in ("tool", "file", "text"))
        if bool(file) == bool(text):
            raise Invalid({"text": "Choose a file or paste the output: one of the two."})
        return {"tool": tool, "text": file.read(MAX_LOG_BYTES + 1) if file else text}


def _result_warning(test: StressTest) -> str:
    if test.result == StressTest.Result.PASSED:
        return ""
    return f"Recorded as {test.result}. If that was a mistake, take it back on {test.build}'s page."


def _log_warning(log: Log) -> str:
    problems = describe_problems(map(Finding.from_dict, log.findings))
    return problems and f"The log was added, and reads as {log.finding}. {problems}"


TEST = ActionSet[StressTest](
    model=StressTest,
    actions=[
        Action(
            "result",
            workflow=checking.record_result,
            role=Role.BUILDER,
            allowed=lambda test: test.is_running,
            form=ResultForm,
            button=Button(
                "Enter result",
                tone="main",
                about="This is recorded as a hand entry. A pass needs the full 24 hours.",
                warning=_result_warning,
            ),
        ),
        Action(
            "take-back",
            workflow=checking.take_back_result,
            role=Role.BUILDER,
            allowed=setbacks.TAKE_BACK_RESULT,
            form=ReasonForm,
            button=Button(
                "Take back this result",
                about=(
                    "The test runs on from its own start, and you can then enter the right result."
                ),
            ),
        ),
        Action(
            "log",
            workflow=bench.add_log,
            role=Role.BUILDER,
            form=LogForm,
            repeats_safely=True,
            button=Button(
                "Add tool output",
                about=(
                    "A fault in it fails the run. A clean log is kept, but passes nothing by "
                    "itself."
                ),
                warning=_log_warning,
            ),
        ),
    ],
    home=lambda test: page_of(test.build),
    version=lambda test: test.build.item.version,
)
