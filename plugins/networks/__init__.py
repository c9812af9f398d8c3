"""Pretrained networks that run through OpenVINO, straight from their safetensors files."""
