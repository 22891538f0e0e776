"""Fitting the spotter to labelled pictures."""
