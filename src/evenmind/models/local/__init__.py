"""Models that run and train in this process. Most modules here import torch, so import them late."""
