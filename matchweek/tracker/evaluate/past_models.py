"""Training a backtest's models on both cores, apart from those that are kept from an earlier one."""

from collections.abc import Sequence
from functools import partial

from matchweek.dependencies import MODEL
from matchweek.errors import MatchweekError
from matchweek.predictor.evaluation.walk_forward import ModelNeeded
from matchweek.predictor.model import Model
from matchweek.predictor.training import TrainingData, train_on
from matchweek.store.derived.file_cache import FileCache
from matchweek.tracker.runtime import second_core
from matchweek.tracker.runtime.home import Home

_FAILED = b"failed: "  # and the cause, in place of weights. A failure is kept too, as it would only fail again


def past_models(
    home: Home, kept: FileCache | None, training_data: TrainingData, needed: Sequence[ModelNeeded]
) -> list[Model | MatchweekError]:
    """Return each model, or the error that its training ends in. No session may be open without the write lock."""
    for model in needed:
        training_data.for_level(model.level)  # once, and not on each core
    jobs = {model: partial(_weights, training_data, model) for model in needed}
    run = partial(second_core.share, home)
    if kept:
        inputs = {f"{MODEL.fingerprint()} {model} {training_data.digest(*model)}": job for model, job in jobs.items()}
        trained = kept.get_all(inputs, run)
    else:
        trained = run(list(jobs.values()))
    by_model = dict(zip(jobs, trained, strict=True))
    return [_loaded(by_model[model]) for model in needed]


def _weights(training_data: TrainingData, model: ModelNeeded) -> bytes:
    try:
        return train_on(training_data, model.matches, [model.level]).weights()
    except MatchweekError as error:
        return _FAILED + str(error).encode()


def _loaded(weights: bytes) -> Model | MatchweekError:
    if weights.startswith(_FAILED):
        return MatchweekError(weights.removeprefix(_FAILED).decode())
    return Model.load(weights, {})
