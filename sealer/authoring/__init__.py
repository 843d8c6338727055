"""Make tasks and task sets: in an editor, with a model, or from other sets."""
