from tests.test_llm_autolabel.conftest import standin

__all__ = ["standin"]
