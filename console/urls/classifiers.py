from django.urls import URLPattern

study_patterns: list[URLPattern] = []
