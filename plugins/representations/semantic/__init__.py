"""Semantic vectors: Siddiquie, White, Sharma and Davis 2014."""
