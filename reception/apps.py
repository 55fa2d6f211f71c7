from django.apps import AppConfig


class ReceptionConfig(AppConfig):
    name = "reception"

    def ready(self) -> None:
        from reception.scoring.scorers import stamp
        from reception.studies import has_reactions
        from reports.pages import PAGES, Page

        for slug, title, module, listed in [
            ("ponos", "PONOS", "ranking", True),
            ("two-axes", "Text against reception", "two_axes", True),
            ("messages", "Messages", "listing", False),
            ("thread", "Thread", "thread", False),
        ]:
            PAGES[slug] = Page(
                slug,
                title,
                f"reception.pages.{module}.build",
                listed,
                stamp=stamp,
                heading="Reception" if slug == "ponos" else "",
                fits=has_reactions,
                prepared="reception.pages.choosing.is_prepared",
            )
