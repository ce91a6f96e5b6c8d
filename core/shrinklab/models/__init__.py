"""The models, one file each, and the table that lists them."""

from shrinklab.models.columns import Data
from shrinklab.models.counts import Counts, CountsModel
from shrinklab.models.groups import Groups, GroupsModel
from shrinklab.models.heavy_tails import HeavyTailsModel
from shrinklab.models.interface import Model
from shrinklab.models.line import GroupsOnLine, StudiesOnLine
from shrinklab.models.proportions import Proportions, ProportionsModel
from shrinklab.models.separate_sigmas import LoneSigmaModel, SeparateSigmasModel
from shrinklab.models.studies import Studies, StudiesModel
from shrinklab.priors import Priors
from shrinklab.support.errors import InputError

__all__ = ["KINDS", "MODELS", "Counts", "Data", "Groups", "Model", "Proportions", "Studies", "model_for", "models_for"]

# Where several models fit one kind of data, the usual one comes first.
MODELS: tuple[type[Model], ...] = (
    StudiesModel,
    GroupsModel,
    ProportionsModel,
    CountsModel,
    StudiesOnLine,
    GroupsOnLine,
    HeavyTailsModel,
    SeparateSigmasModel,
    LoneSigmaModel,
)
# The kinds of data, by their names in stored files.
KINDS: dict[str, type[Data]] = {model.data_type.kind: model.data_type for model in MODELS}


def models_for(data: Data) -> list[Model]:
    """Every model that can fit these data, the usual one first."""
    fitting = [model(data) for model in MODELS if model.can_fit(data)]
    if not fitting:
        *others, last = (kind.__name__ for kind in KINDS.values())
        raise InputError(f"data is a {type(data).__name__}, but it must be {', '.join(others)} or {last}.")
    return fitting


def model_for(data: Data, priors: Priors | None = None) -> Model:
    """The model of these data that takes just these priors. Failing that, the usual one, whose `check` says why."""
    fitting = models_for(data)
    return next((model for model in fitting if priors and model.takes(priors)), fitting[0])
