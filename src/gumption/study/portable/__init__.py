"""Fitted learners as plain arrays. The objects of scikit-learn do not outlive its next release."""
