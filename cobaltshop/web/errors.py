from django.http import HttpRequest, HttpResponse, JsonResponse

from cobaltshop.web.pages import page


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    return page(request, "not_found", 404)
