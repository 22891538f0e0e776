"""Blackjack from one deck: its rules, its exact values, and a study of the learners."""
