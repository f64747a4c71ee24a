"""The Decom-Net and the DC-CNN."""
