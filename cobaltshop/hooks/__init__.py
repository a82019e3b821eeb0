"""Webhooks from outside services. Each checks its signature before it reads anything."""
