"""The similarity features of Yoon et al. (Interspeech 2017), and the decision trees over them."""
