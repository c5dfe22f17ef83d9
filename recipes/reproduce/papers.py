"""The rows of the comparison, and what the papers report for them on their own, private data."""

from detector.systems import ABLATION, COSINE, MEASURES, SIAMESE, TREES

SHUFFLED, SHIPPED = "gcbia-shuffled", "shipped"
ROWS = (*ABLATION, SHUFFLED, *MEASURES, SIAMESE, *TREES, COSINE, SHIPPED)

# Zha, Li and Lin (2020): PRR3 and AOR on seen prompts, and then on unseen ones.
ZHA = {
    "att-rnn": (84.6, 72.2, 32.0, 21.0),
    "g-att-rnn": (87.8, 76.8, 54.0, 38.1),
    "bi-att-rnn": (90.4, 78.3, 56.0, 39.7),
    "cnn-mean": (89.7, 76.6, 66.0, 43.7),
    "cnn-max": (92.3, 79.1, 68.0, 42.2),
    "gcbia": (93.6, 79.2, 68.0, 45.0),
    SHUFFLED: (94.2, 88.2, 79.4, 69.1),
}
# Yoon et al. (2017): accuracy, and for two systems its deviation, minimum and maximum over prompts.
YOON = {
    "tree-question-vsm": 48.9,
    "tree-embeddings": 72.4,
    "tree-wmd": 81.8,
    "tree-siamese-cnn": 81.8,
    "tree-all": 86.9,
    "tree-response-vsm": 93.2,
}
YOON_SPREAD = {"tree-all": (8.1, 66, 94), "tree-response-vsm": (4.3, 82, 99)}
