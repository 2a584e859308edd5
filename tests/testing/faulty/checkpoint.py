"""Saving or loading loses something."""

import copy

import torch

from tests.testing.plain import Plain, Wide, caught_by


def saving(change):
    """An optimizer that changes each parameter's state as it saves it."""

    class Saves(Plain):
        def state_dict(self):
            saved = copy.deepcopy(super().state_dict())
            for state in saved["state"].values():
                state.update(change(state))
            return saved

    return Saves


@caught_by("resume")
class StepNotSaved(saving(lambda state: {"step": 0})):
    pass


@caught_by("resume")
class StepSavedAsByte(saving(lambda state: {"step": state["step"] % 256})):
    pass


@caught_by("resume")
class MaximumNotSaved(saving(lambda state: {"top": state["v"].clone()})):
    pass


@caught_by("resume")
class SavedInFloat16(saving(lambda state: {"m": state["m"].half()})):
    pass


@caught_by("resume")
class WideMomentsNarrowedOnLoad(Wide):
    load_state_dict = Plain.load_state_dict


@caught_by("resume")
class SettingsNotLoaded(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict({**saved, "param_groups": self.state_dict()["param_groups"]})


@caught_by("resume")
class StateInStorageOrder(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict(saved)
        for p, state in self.state.items():
            if state and p.is_contiguous() != state["m"].is_contiguous():
                state["m"] = state["m"].as_strided(p.shape, p.stride())


@caught_by("resume")
class StateRenumbered(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict({**saved, "state": dict(enumerate(saved["state"].values()))})


@caught_by("resume")
class BetasNotLoaded(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict(saved)
        for g in self.param_groups:
            g["betas"] = self.defaults["betas"]


@caught_by("resume")
class EpsNotLoaded(Plain):
    def load_state_dict(self, saved):
        mine = [g["eps"] for g in self.param_groups]
        super().load_state_dict(saved)
        for g, e in zip(self.param_groups, mine, strict=True):
            g["eps"] = e


@caught_by("resume")
class SavingDisturbs(Plain):
    def state_dict(self):
        saved = copy.deepcopy(super().state_dict())
        for s in self.state.values():
            s["m"] = s["m"].bfloat16().to(s["m"].dtype)
        return saved


@caught_by("resume")
class StepLoadedInParameterDtype(Plain):
    def load_state_dict(self, saved):
        super().load_state_dict(saved)
        for p, s in self.state.items():
            s["step"] = torch.tensor(s["step"]).to(p.real.dtype).item()


@caught_by("resume")
class SmallVRaisedOnSave(saving(lambda state: {"v": state["v"].clamp(min=1e-12)})):
    pass


@caught_by("resume")
class ScalarsNotSaved(saving(lambda state: {"m": state["m"] * (state["m"].ndim > 0)})):
    pass
