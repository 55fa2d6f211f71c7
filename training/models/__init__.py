from training.models.base import HasFolder

__all__ = ["HasFolder"]
