from django.urls import URLPattern, URLResolver, include, path

from cobaltshop.admin.urls import site

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("cobaltshop.web.urls")),
    path("api/v1/", include("cobaltshop.api.urls")),
    path("admin/", site.urls),
    path("hooks/", include("cobaltshop.web.hook_urls")),
]

handler404 = "cobaltshop.web.errors.not_found"
handler500 = "cobaltshop.web.errors.server_error"
