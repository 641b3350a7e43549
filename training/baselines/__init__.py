"""The five emotion classifiers of Table II in Firdaus et al."""

NAMES = {"lstm": "LSTM", "cnn": "CNN", "bilstm": "Bi-LSTM", "bert": "BERT", "roberta": "RoBERTa"}
