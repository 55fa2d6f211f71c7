from django.urls import path

from console.views import export, gold, ties

BALLOT = "gold/votes/<int:source>/<str:outcome>/"

study_patterns = [
    path("gold/", gold.gold, name="study-gold"),
    path("gold/ties/", gold.desk, name="study-ties"),
    path(f"{BALLOT}ties/", ties.queue, name="study-gold-ties"),
    path(f"{BALLOT}seal/", gold.seal, name="study-gold-seal"),
    path("gold/<int:number>/", gold.gold_set, name="study-gold-set"),
    path("gold/<int:number>/datasheet.md", gold.download_datasheet, name="study-gold-datasheet"),
    path("export/", export.export, name="study-export"),
    path("export/<str:table>/", export.download, name="study-export-file"),
]
