import django_filters as filters
from django.db.models import QuerySet
from django.http import JsonResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.mixins import ListModelMixin, RetrieveModelMixin
from rest_framework.request import Request
from rest_framework.response import Response

from cobaltshop.api.views import Resource, act_of
from cobaltshop.selectors import search
from cobaltshop.workflows import privacy
from orders.actions.customers import CUSTOMER
from orders.models import Customer
from orders.queries.doubtful_customers import doubts
from orders.serializers.responses import CustomerRecord, Doubts
from workshop.models import Role


class CustomerFilter(filters.FilterSet):  # type: ignore[misc]
    q = filters.CharFilter(method="search", label="Anything that finds one of their orders.")

    def search(self, found: QuerySet[Customer], name: str, value: str) -> QuerySet[Customer]:
        return found.filter(orders__in=search.order_ids(value)).distinct()


class Customers(ListModelMixin, RetrieveModelMixin, Resource):
    reads, writes = Role.SALES, Role.OWNER
    queryset = Customer.objects.all()
    serializer_class = CustomerRecord
    action_set = CUSTOMER
    filterset_class = CustomerFilter

    @extend_schema(responses=OpenApiTypes.OBJECT)
    @action(["GET"], True, reads=Role.OWNER)
    def data(self, request: Request, pk: str) -> JsonResponse:
        """Everything that the shop holds about this customer."""
        # Django's encoder writes prices as text, as the other routes do. DRF's makes floats.
        return JsonResponse(privacy.export_customer(self.target(), act_of(request)))

    @extend_schema(responses=Doubts)
    @action(["GET"], False, filter_backends=[], pagination_class=None)
    def doubtful(self, request: Request) -> Response:
        """Customers who may be two people, and pairs who may be one. Up to 100 of each."""
        return Response(Doubts(doubts()).data)
