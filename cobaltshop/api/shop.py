"""The two public questions, and the shop's settings."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import ModelSerializer
from rest_framework.views import APIView

from builds.models import PassMarks
from cobaltshop.api import bodies, replies
from cobaltshop.api.access import VisitorThrottle
from cobaltshop.api.views import read
from cobaltshop.progress import advice
from cobaltshop.progress.queue import Queue
from cobaltshop.workflows import shop
from sizing.workload import Workload
from workshop import limits
from workshop.models import Role, Workshop


class Public(APIView):
    permission_classes = [AllowAny]
    throttle_classes = [VisitorThrottle]


class Sizing(Public):
    limit = limits.QUESTIONS_PER_VISITOR

    @extend_schema(request=bodies.Question, responses=replies.Assessment)
    def post(self, request: Request) -> Response:
        """Which machine suits a workload, and whether the job will run. Stores nothing."""
        _, asked = read(bodies.Question, request)
        workload, machine = asked.get("workload") or Workload(), asked.get("machine")
        for_staff = request.user.is_authenticated
        answer = advice.on(Workshop.objects.get(), workload, machine, for_staff=for_staff)
        return Response(answer.assessment)


class Availability(Public):
    limit = limits.QUOTES_PER_VISITOR

    @extend_schema(responses=replies.Availability)
    def get(self, request: Request) -> Response:
        """The dates for one machine confirmed now. Reserves nothing."""
        [quote] = Queue(Workshop.objects.get(), timezone.now()).quotes()
        return Response(replies.Availability(quote).data)


class Settings(APIView):
    reads, writes = None, Role.OWNER
    serializer_class: type[ModelSerializer[Any]] = replies.Workshop
    current: Callable[[], Model] = staticmethod(Workshop.objects.get)
    change: Callable[..., None] = staticmethod(shop.change_settings)

    def get(self, request: Request) -> Response:
        return Response(self.serializer_class(self.current()).data)

    def patch(self, request: Request) -> Response:
        """Changes the settings that are named."""
        act, changes = read(self.serializer_class, request, partial=True)
        self.change(act, changes=changes)
        return self.get(request)


class Thresholds(Settings):
    serializer_class = replies.PassMarks
    current = staticmethod(PassMarks.current)
    change = staticmethod(shop.change_pass_marks)
