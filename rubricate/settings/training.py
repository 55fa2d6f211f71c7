"""Which pretrained models researchers may load: names on Hugging Face, or local folders."""

from rubricate.settings.base import HOME, env

MODELS_ROOT = HOME / "models"  # what was trained here; never served

_DEFAULT_MODELS = {
    "encoders": [
        "FacebookAI/roberta-base",
        "microsoft/deberta-base",
        "FacebookAI/xlm-roberta-base",
        "sentence-transformers/all-MiniLM-L6-v2",
        "sentence-transformers/all-mpnet-base-v2",
    ],
    "classifiers": [
        "unitary/toxic-bert",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
        "cardiffnlp/twitter-roberta-base-sentiment-latest",
    ],
    "generators": ["HuggingFaceTB/SmolLM2-135M-Instruct"],
}
ALLOWED_MODELS = {
    role: [name.strip() for name in env.list(f"RUBRICATE_{role.upper()}", default=names)]
    for role, names in _DEFAULT_MODELS.items()
}
