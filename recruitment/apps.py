from django.apps import AppConfig


class RecruitmentConfig(AppConfig):
    name = "recruitment"

    def ready(self) -> None:
        from reports.pages import PAGES, Page

        PAGES["groups"] = Page("groups", "Groups", "recruitment.groups.build", listed=False)
