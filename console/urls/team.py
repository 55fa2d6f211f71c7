from django.urls import path

from console.views import account, invitation, team

study_patterns = [
    path("team/", team.team, name="study-team"),
    path("team/members/<int:pk>/", team.member, name="study-member"),
    path("team/invitations/<int:pk>/cancel/", team.cancel, name="study-invitation-cancel"),
    path("team/leave/", team.leave, name="study-leave"),
    path("team/only/", team.close_link, name="study-team-only"),
    path("team/log/", team.study_log, name="study-log"),
]
urlpatterns = [
    path("account/", account.account, name="account"),
    path("sign-out/", account.sign_out, name="sign-out"),
    path(
        "password/reset/<slug:uidb64>/<slug:token>/",
        account.ChoosePassword.as_view(),
        name="password-choose",
    ),
    path("invitations/<slug:key>/", invitation.invitation, name="invitation"),
    path("log/", team.log, name="log"),
]
