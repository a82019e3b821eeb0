"""The public sizing question, and what staff keep for it."""

from drf_spectacular.utils import extend_schema
from rest_framework.mixins import ListModelMixin
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from cobaltshop.api.views import Public, Resource, act_of, read
from cobaltshop.workflows import sizing
from sizing import serializers
from sizing.models import AddedModel
from sizing.pasted import merge, read_config
from sizing.queries import review, sizing_advice
from sizing.serializers import LanguageModel, SizingChange
from sizing.views import look_up_for
from sizing.workload import Workload
from workshop import limits
from workshop.models import Role, Workshop


class Sizing(Public):
    limit = limits.QUESTIONS_PER_VISITOR

    @extend_schema(request=serializers.Question, responses=serializers.Assessment)
    def post(self, request: Request) -> Response:
        """Which machine suits a workload, and whether the job will run."""
        _, asked = read(serializers.Question, request)
        workload, machine = asked.get("workload") or Workload(), asked.get("machine")
        if (config := asked.get("config") or "").strip():
            workload = merge(workload, read_config(config))
        for_staff = request.user.is_authenticated
        more = {}
        if asked.get("look_up"):
            more["look_up"] = vars(look_up_for(request, workload.model or ""))
        answer = sizing_advice.for_workload(
            Workshop.current(), workload, machine, for_staff=for_staff
        )
        return Response(answer.assessment.as_dict() | more)


class Changes(APIView):
    reads = writes = Role.SALES

    @extend_schema(responses=SizingChange(many=True))
    def get(self, request: Request) -> Response:
        """The machines in the shop that today's rules would judge differently. Changes nothing."""
        return Response(
            [
                {
                    "item": change.item.pk,
                    "order": change.item.order.reference,
                    "given": change.item.sizing.assessment,
                    "today": change.today.as_dict(),
                }
                for change in review.judged_differently(Workshop.current())
            ]
        )


class Models(ListModelMixin, Resource):
    """The language models that the owner has added, and those that have been looked up."""

    reads = Role.SALES
    queryset = AddedModel.objects.all()
    serializer_class = LanguageModel

    @extend_schema(request=serializers.NewModel)
    def create(self, request: Request) -> Response:
        """Counts a model from its config.json, and adds it under this name."""
        act, values = read(serializers.NewModel, request)
        return self.reply(sizing.add_model(act, **values).pk, 201)

    def destroy(self, request: Request, pk: str) -> Response:
        sizing.remove_model(self.target(), act_of(request))
        return Response(status=204)
