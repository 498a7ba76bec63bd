"""Measurements that may explain a symptom."""
