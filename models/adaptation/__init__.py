"""What serving knows of adaptation: its settings, its reports and its models. The work is in models/training."""
