from django import forms

from annotation.roles import Role
from annotation.teams import MAX_OPEN_INVITATIONS


class RoleForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)


class InviteForm(RoleForm):
    note = forms.CharField(label="For whom? (optional)", max_length=100, required=False)
    count = forms.IntegerField(
        label="How many links", initial=1, min_value=1, max_value=MAX_OPEN_INVITATIONS
    )
