from django.apps import AppConfig


class TrainingConfig(AppConfig):
    name = "training"

    def ready(self) -> None:
        from training.distilling import pages as distilling
        from training.estimators import pages as estimators

        estimators.register()
        distilling.register()
