"""HTTP. Routes only translate."""
