from django.urls import path

from console.views.prolific import launch, pay, records, review

study_patterns = [
    path("prolific/", launch.launch, name="prolific"),
    path("prolific/draft/", launch.draft, name="prolific-draft"),
    path("prolific/buy/", launch.buy, name="prolific-buy"),
    path("prolific/move/", launch.move, name="prolific-move"),
    path("prolific/connect/", launch.connect, name="prolific-connect"),
    path("prolific/refresh/", launch.refresh, name="prolific-refresh"),
    path("prolific/review/", review.review, name="prolific-review"),
    path("prolific/review/approve/", review.approve, name="prolific-approve"),
    path("prolific/review/<int:pk>/", review.submission, name="prolific-submission"),
    path("prolific/review/<int:pk>/decide/", review.decide, name="prolific-decide"),
    path("prolific/pay/", pay.rates, name="prolific-pay"),
    path("prolific/pay/prepare/", pay.prepare, name="prolific-prepare"),
    path("prolific/pay/<int:pk>/", pay.payout, name="prolific-payout"),
    path("prolific/records/", records.records, name="prolific-records"),
    path("prolific/records/import/", records.import_export, name="prolific-import"),
    path("prolific/records/key/", records.key_file, name="prolific-key"),
    path("prolific/records/find/", records.find, name="prolific-find"),
]
