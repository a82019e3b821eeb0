from django.urls import path

from cobaltshop.hooks import twilio

urlpatterns = [
    path("twilio/status/", twilio.status),
    path("twilio/inbound/", twilio.inbound),
]
