"""Small models: classifiers as raters and scorers, distilling, and estimators of PONOS."""
