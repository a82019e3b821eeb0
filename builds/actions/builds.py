"""What builders can do to a machine."""

from collections.abc import Callable

from builds import serializers, stages
from builds.actions.build_forms import (
    CardScanForm,
    ChangeForm,
    EndOfHoldForm,
    HoldForm,
    MemoryForm,
    PackForm,
    SwapPartForm,
)
from builds.models import Build, MemoryCheck
from builds.rules import card_swaps, setbacks
from builds.stages import PASSED, Move, Stage
from cobaltshop.admin.links import action_page, page_of
from cobaltshop.selectors import records
from cobaltshop.selectors.summaries import BENCHES_FULL
from cobaltshop.workflows import building, checking, extras, stock
from orders.actions import files
from returns import rules as return_rules
from returns.actions import returns as return_actions
from returns.actions import undelivered
from shipping import actions as shipping_actions
from workshop.declarations.action import Action, ActionSet, Button, Route
from workshop.declarations.action_forms import ActionForm, ReasonForm
from workshop.models import Role


def _may(move: Move) -> Callable[[Build], bool]:
    """While there is a change to read, reading it is the only way forward that is offered."""
    return lambda build: not (build.refusal(move) or build.unread_change)


def _memory_warning(check: MemoryCheck) -> str:
    said = f"The memory check did not pass on {check.build}."
    return "" if check.passed else " ".join([said, *check.problems])


def _swap_warning(other: Build | None) -> str:
    if other is None:
        return ""
    card = records.builds().get(pk=other.pk).card
    return f"Saved. That card was meant for {other}, which now has {card or 'no card'}."


def checks_lost(build: Build) -> str:
    """What changing one of the machine's parts would throw away."""
    if build.stage in PASSED:
        lost = "has passed its 24-hour test. The pass will no longer count"
    elif build.running_test:
        lost = "is on the test bench. The test will be stopped"
    else:
        return ""
    return f"{build} {lost}, and it must be assembled and checked again."


def offer_spare_card(build: Build | None, back: str) -> str:
    fresh = build and records.builds().get(pk=build.pk)
    is_offered = fresh and card_swaps.build_with_spare_card(fresh)
    return action_page(fresh, "take-card", back) if fresh and is_offered else ""


def _about_spare_card(build: Build) -> str:
    if (other := card_swaps.build_with_spare_card(build)) is None:
        return "There is no card for it to take."
    return (
        f"No card is free, so {build} must wait for the next delivery. {other} has not been "
        f"started, and can give up its card, {other.card}. "
        "Before that is saved, you will see who would slip."
    )


def _about_undo(build: Build) -> str:
    if build.running_test:
        return (
            "This undoes Start stress test. The hours so far are lost, and the memory check stands."
        )
    if test := build.result_to_undo:
        return f"This takes back the result ({test.result}). The test runs on from its own start."
    if build.was_collected:
        return "For a mis-click: it is here after all. If the customer has heard, they are told."
    stage = Stage(build.stage)
    follows = {
        Stage.STRESS_TEST: "The memory must be checked again.",
        Stage.FINAL_CHECK: "The pass is withdrawn, so the 24 hours must be run again.",
        Stage.DISPATCHED: "If the customer has heard that it left, they are told that it has not.",
    }
    earlier = (build.stage_before or stage).label
    return (
        f"For a mis-click: it goes back from {stage.label} to {earlier}. {follows.get(stage, '')}"
    )


_FORWARD: list[Action[Build]] = [
    Action(
        "read-change",
        workflow=extras.read_change,
        role=Role.BUILDER,
        allowed=setbacks.READ_CHANGE,
        form=ChangeForm,
        button=Button(
            "Read the change",
            tone="main",
            template="builds/partials/change.html",
            submit_label="I have read it",
        ),
        route=Route(
            "Says that a builder has read the change to its model, extras or note.",
            body=serializers.ChangeRead,
        ),
    ),
    Action(
        "start",
        workflow=building.start,
        role=Role.BUILDER,
        allowed=_may(stages.START),
        button=Button("Start assembly", tone="main"),
        route=Route("Starts assembly. It needs a card and no hold."),
    ),
    Action(
        "assembled",
        workflow=building.finish_assembly,
        role=Role.BUILDER,
        allowed=_may(stages.ASSEMBLED),
        button=Button("Mark as assembled", tone="main"),
        route=Route("Moves it on to the memory check."),
    ),
    Action(
        "memory",
        workflow=checking.check_memory,
        role=Role.BUILDER,
        allowed=_may(stages.CHECK_MEMORY),
        form=MemoryForm,
        button=Button("Check memory", tone="main", warning=_memory_warning),
        route=Route(
            "A pass moves it on to its test.", body=serializers.Memory, path="memory-check"
        ),
    ),
    Action(
        "test",
        workflow=checking.start_test,
        role=Role.BUILDER,
        allowed=lambda build: (
            _may(stages.START_TEST)(build)
            and not (build.running_test or BENCHES_FULL in build.flags)
        ),
        button=Button("Start stress test", tone="main"),
        route=Route("Starts a 24-hour run.", body=serializers.Bench, path="stress-tests"),
    ),
    Action(
        "pack",
        workflow=building.pack,
        role=Role.BUILDER,
        allowed=_may(stages.PACK),
        form=PackForm,
        button=Button(
            "Mark as checked and packed",
            tone="main",
            about="Check each point against the machine, and photograph it.",
        ),
        route=Route("Records the final check, and makes it ready.", body=serializers.Packing),
    ),
]

_SETBACKS: list[Action[Build]] = [
    Action(
        "take-card",
        workflow=stock.take_spare_card,
        role=None,
        allowed=card_swaps.build_with_spare_card,
        form=ActionForm,
        shows_any_slip=True,
        button=Button("Take a waiting build's card", tone="main", about=_about_spare_card),
        route=Route("From an unstarted build, after its own failed."),
    ),
    Action(
        "fit-card",
        workflow=stock.fit_card,
        role=Role.BUILDER,
        allowed=card_swaps.may_scan_card,
        form=CardScanForm,
        shows_any_slip=True,
        button=Button(
            "Scan its card",
            about=lambda build: (
                f"Its card is {build.card or 'not yet chosen'}. If you scan a different one, "
                "the two cards change places."
            ),
            warning=_swap_warning,
        ),
        route=Route("Says which card is really in it.", body=serializers.FittedCard),
    ),
    Action(
        "hold",
        workflow=building.hold,
        role=None,
        allowed=setbacks.HOLD,
        form=HoldForm,
        button=Button(
            "Put on hold",
            about="It keeps its place. The customer sees that it is on hold, but not why.",
        ),
        route=Route("Stops new work on it.", body=serializers.Hold),
    ),
    Action(
        "hold-until",
        workflow=building.change_end_of_hold,
        role=None,
        allowed=setbacks.CHANGE_END_OF_HOLD,
        form=EndOfHoldForm,
        button=Button("Change when the hold ends"),
        route=Route("Changes when its hold ends.", body=serializers.EndOfHold),
    ),
    Action(
        "release",
        workflow=building.release,
        role=None,
        allowed=setbacks.RELEASE,
        form=ReasonForm,
        button=Button("Release hold"),
        route=Route("Lifts a staff hold."),
    ),
    Action(
        "pass-card-on",
        workflow=stock.pass_card_on,
        role=None,
        allowed=setbacks.PASS_CARD_ON,
        form=ActionForm,
        button=Button(
            "Give card to next build",
            about=(
                "The card goes to the first build that is waiting for one. This one keeps its "
                "place."
            ),
        ),
        route=Route("From a held build."),
    ),
    Action(
        "swap-card",
        workflow=stock.swap_card,
        role=Role.BUILDER,
        allowed=setbacks.SWAP_CARD,
        form=ReasonForm,
        button=Button(
            "Card is faulty",
            about=(
                "The card is quarantined. This build gets the next one, and needs both checks "
                "again. Builds that are waiting for a card move back, and may be late."
            ),
            caution=checks_lost,
            next_page=offer_spare_card,
        ),
        route=Route("Quarantines its card."),
    ),
    Action(
        "swap-part",
        workflow=building.swap_part,
        role=Role.BUILDER,
        allowed=setbacks.SWAP_PART,
        form=SwapPartForm,
        button=Button(
            "Swap another part",
            about="It goes back to assembly, and needs both checks again.",
            caution=checks_lost,
        ),
        route=Route("Voids its checks.", body=serializers.PartSwap),
    ),
    Action(
        "undo",
        workflow=building.undo,
        role=Role.BUILDER,
        allowed=lambda build: (
            build.stage_before
            and not (build.result_to_undo or return_rules.refusal_to_change_dispatch(build))
        ),
        form=ReasonForm,
        button=Button(
            "Undo last stage", about=_about_undo, refusal=return_rules.refusal_to_change_dispatch
        ),
        route=Route(
            "Takes back the last step: a stage, a test's start, or a result entered by hand."
        ),
    ),
]

BUILD = ActionSet[Build](
    model=Build,
    actions=[
        *_FORWARD,
        *shipping_actions.LEAVING,
        return_actions.BOOKING,
        *undelivered.ON_A_BUILD,
        return_actions.WARRANTY,
        *_SETBACKS,
        files.ON_A_BUILD,
    ],
    home=page_of,
    version=lambda build: build.item.version,
)
