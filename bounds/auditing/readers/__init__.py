"""One reader for each way that settings are saved or held. Each gives a `Config`."""
