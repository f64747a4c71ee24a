"""From scores to annotation: report, calibration, selection and exports."""
