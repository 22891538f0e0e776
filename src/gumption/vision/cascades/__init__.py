"""Haar cascades (Viola and Jones 2001), in OpenCV's files and with its arithmetic."""
